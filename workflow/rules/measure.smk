rule measure:
    """One suite on one backend at one thread count. Stores a raw run, and lists its rows."""
    input:
        unpack(bench.inputs("work/measure/{job}.json")),
    output:
        receipt="work/measure/{job}.json",
    log:
        "work/measure/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} measure {output.receipt:q}"
