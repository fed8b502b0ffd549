rule aggregate:
    """Joins the measured rows to the suite's cases."""
    input:
        unpack(bench.inputs("work/aggregate/{job}.json")),
    output:
        manifest="work/aggregate/{job}.json",
    log:
        "work/aggregate/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} aggregate {output.manifest:q}"


rule render:
    """Under work/, because Snakemake deletes the outputs of a rule that fails."""
    input:
        unpack(bench.inputs("work/render/{job}/report.md")),
    output:
        page="work/render/{job}/report.md",
        beside=multiext("work/render/{job}/report", ".csv", ".svg", ".json"),
    log:
        "work/render/{job}/report.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} render {input.manifest:q} {output.page:q}"


rule publish:
    """With update(), the old report stays until the new one replaces it."""
    input:
        unpack(bench.report_inputs),
    output:
        page=report(update("result/{area}/{suite}.md"), category="Suites"),
        sheet=report(update("result/{area}/{suite}.csv"), category="Suites"),
        plot=report(update("result/{area}/{suite}.svg"), category="Suites"),
        manifest=update("result/{area}/{suite}.json"),
    log:
        "work/state/logs/{area}/{suite}.log",
    resources:
        machine=1,
    message:
        "Publish {output.page}"
    shell:
        "{JOB} publish {input.page:q} {output.page:q}"
