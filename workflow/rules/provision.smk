rule setup_extern:
    """Installs the pinned Rust toolchain into the cache."""
    output:
        receipt="work/setup/{job}.json",
    log:
        "work/setup/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} setup_extern {output.receipt:q}"


rule build:
    """Compiles the Rust worker against one tenferro source."""
    input:
        unpack(bench.inputs("work/build/{job}.json")),
    output:
        receipt="work/build/{job}.json",
    log:
        "work/build/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} build {output.receipt:q}"
