rule setup_extern:
    """Installs one thing into the cache: Rust, a pinned environment or the public instances."""
    input:
        spec=ancient(bench.spec("setup_extern")),
    output:
        result=output_of("setup_extern"),
    log:
        output_of("setup_extern", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("setup_extern"),
    message:
        "{params.about}"
    shell:
        job("setup_extern")


rule build:
    """Compiles the Rust worker against one tenferro source, with one set of features."""
    input:
        spec=ancient(bench.spec("build")),
        setups=bench.needs("build", rules.setup_extern),
    output:
        result=output_of("build"),
    log:
        output_of("build", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("build"),
    message:
        "{params.about}"
    shell:
        job("build")


rule build_benches:
    """Compiles a repository's own criterion targets on each side, and lists their ids."""
    input:
        spec=ancient(bench.spec("build_benches")),
        setups=bench.needs("build_benches", rules.setup_extern),
    output:
        result=output_of("build_benches"),
    log:
        output_of("build_benches", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("build_benches"),
    message:
        "{params.about}"
    shell:
        job("build_benches")
