rule aggregate:
    """Joins the measured rows to the suite's cases, in a manifest."""
    input:
        spec=ancient(bench.spec("aggregate")),
        rows=bench.needs("aggregate", rules.measure, rules.measure_paired, rules.allocate),
    output:
        manifest="work/aggregate/{area}/{suite}/{key}/{attempt}.json",
    log:
        "work/aggregate/{area}/{suite}/{key}/{attempt}.log",
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("aggregate"),
    message:
        "{params.about}"
    shell:
        job("aggregate {log:q} {output.manifest:q} {input.spec:q} {input.rows:q}")


rule render:
    """Renders under work/, because Snakemake deletes the outputs of a rule that fails."""
    input:
        manifest=rules.aggregate.output.manifest,
    output:
        page="work/render/{area}/{suite}/{key}/{attempt}/{templates}/report.md",
        beside=multiext(
            "work/render/{area}/{suite}/{key}/{attempt}/{templates}/report",
            ".csv",
            ".svg",
            ".json",
            ".summary.json",
        ),
    log:
        "work/render/{area}/{suite}/{key}/{attempt}/{templates}/report.log",
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("render"),
        report=bench.report("suite"),
    message:
        "{params.about}"
    shell:
        job("render {log:q} {output.page:q} {input.manifest:q} {params.report:q}")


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
        job("publish {log:q} {output.page:q} {input.rendered[0]:q}")
