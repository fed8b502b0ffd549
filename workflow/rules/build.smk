rule setup_extern:
    """Installs one thing into the cache: Rust, a pinned environment or the public instances."""
    input:
        spec=ancient(bench.spec("setup_extern")),
    output:
        result="work/setup_extern/{name}/{attempt}.json",
    log:
        "work/setup_extern/{name}/{attempt}.log",
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("setup_extern"),
    message:
        "{params.about}"
    shell:
        job("setup_extern {log:q} {output.result:q} {input.spec:q}")


rule build:
    """Compiles the Rust worker against one tenferro source, with one set of features."""
    input:
        spec=ancient(bench.spec("build")),
        setups=bench.needs("build", rules.setup_extern),
    output:
        result="work/build/{source}/{features}/{key}/{attempt}.json",
    log:
        "work/build/{source}/{features}/{key}/{attempt}.log",
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("build"),
    message:
        "{params.about}"
    shell:
        job("build {log:q} {output.result:q} {input.spec:q} {input.setups:q}")


rule build_benches:
    """Compiles a repository's own criterion targets on each side, and lists their ids."""
    input:
        spec=ancient(bench.spec("build_benches")),
        setups=bench.needs("build_benches", rules.setup_extern),
    output:
        result="work/build_benches/{sides}/{suites}/{key}/{attempt}.json",
    log:
        "work/build_benches/{sides}/{suites}/{key}/{attempt}.log",
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("build_benches"),
    message:
        "{params.about}"
    shell:
        job("build_benches {log:q} {output.result:q} {input.spec:q}")
