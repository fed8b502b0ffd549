# A job that finds all its rows in the store needs no build and no set-up.


rule measure:
    """One suite on one backend at one thread count. Stores the rows that the store lacks."""
    input:
        spec=ancient(bench.spec("measure")),
        builds=bench.needs("measure", rules.build),
        setups=bench.needs("measure", rules.setup_extern),
    output:
        result=output_of("measure"),
    log:
        output_of("measure", ".log"),
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("measure"),
        later_s=bench.seconds_after,
    message:
        "{params.about}"
    shell:
        job("measure")


rule measure_paired:
    """With `paired`, takes the place of `measure`: all the backends at one thread count, in turns."""
    input:
        spec=ancient(bench.spec("measure_paired")),
        builds=bench.needs("measure_paired", rules.build),
        setups=bench.needs("measure_paired", rules.setup_extern),
    output:
        result=output_of("measure_paired"),
    log:
        output_of("measure_paired", ".log"),
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("measure_paired"),
        later_s=bench.seconds_after,
    message:
        "{params.about}"
    shell:
        job("measure_paired")


rule allocate:
    """On a cluster, takes the place of all of a report's timing jobs, on a node of its own."""
    input:
        spec=ancient(bench.spec("allocate")),
        builds=bench.needs("allocate", rules.build, rules.build_benches),
        setups=bench.needs("allocate", rules.setup_extern),
    output:
        result=output_of("allocate"),
    log:
        output_of("allocate", ".log"),
    resources:
        **bench.slurm_resources(),
        allocations=1,
        # With this key the executor starts no step, which would have only a part of the node.
        mpi=0,
        slurm_extra="--exclusive --threads-per-core=1",
    params:
        about=bench.about_allocation,
    message:
        "{params.about}"
    shell:
        job("allocate")
