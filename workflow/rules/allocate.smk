rule allocate:
    """On a cluster, all the timing jobs behind one report, on a node that nothing else may use."""
    input:
        unpack(bench.inputs("work/allocate/{job}.done")),
    output:
        done="work/allocate/{job}.done",
    log:
        "work/allocate/{job}.log",
    resources:
        **bench.slurm_resources("work/allocate/{job}.done"),
        allocations=1,
        slurm_extra="--exclusive --threads-per-core=1",
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} allocate {output.done:q}"
