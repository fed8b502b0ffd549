rule aggregate:
    """Joins the measured rows to the suite's cases, in a manifest."""
    input:
        spec=ancient(bench.spec("aggregate")),
        rows=bench.needs("aggregate", rules.measure, rules.measure_paired, rules.allocate),
    output:
        manifest=output_of("aggregate"),
    log:
        output_of("aggregate", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("aggregate"),
    message:
        "{params.about}"
    shell:
        job("aggregate", "manifest")


rule render:
    """Renders under work/, because Snakemake deletes the outputs of a rule that fails."""
    input:
        spec=ancient(bench.spec("render")),
        manifest=bench.needs("render", rules.aggregate),
    output:
        page=output_of("render"),
        beside=beside_the_page("suite"),
    log:
        output_of("render", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("render"),
    message:
        "{params.about}"
    shell:
        job("render", "page")


rule publish:
    """Such as result/amd-cpu/cpu/small_work.md. The old report stays until the new one is whole."""
    input:
        rendered=bench.rendered("suite", rules.render),
        outdated=bench.outdated("suite"),
    output:
        page=report(update("result/{area}/{suite}.md"), category="Suites"),
        sheet=report(update("result/{area}/{suite}.csv"), category="Suites"),
        plot=report(update("result/{area}/{suite}.svg"), category="Suites"),
        manifest=update("result/{area}/{suite}.json"),
    log:
        "work/state/logs/{area}/{suite}.log",
    localrule: True
    resources:
        machine=1,
    message:
        "Publish {output.page}, because it is missing or differs from its rendering"
    shell:
        job("publish", "page")
