rule compare:
    """Both sides in one job, at every thread count. Stores a raw run, and names it."""
    input:
        unpack(bench.inputs("work/compare/{job}.json")),
    output:
        receipt="work/compare/{job}.json",
    log:
        "work/compare/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} compare {output.receipt:q}"


rule render_comparison:
    """Turns the stored pairs into verdicts."""
    input:
        unpack(bench.inputs("work/render_comparison/{job}/report.md")),
    output:
        page="work/render_comparison/{job}/report.md",
        beside=multiext("work/render_comparison/{job}/report", ".csv", ".svg", ".json"),
        short="work/render_comparison/{job}/report.comment.md",
    log:
        "work/render_comparison/{job}/report.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} render_comparison {output.page:q}"


rule publish_comparison:
    """Such as result/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work.md."""
    input:
        unpack(bench.comparison_inputs),
    output:
        page=report(update("result/{area}/compare/{sides}/{suites}.md"), category="Comparisons"),
        sheet=report(update("result/{area}/compare/{sides}/{suites}.csv"), category="Comparisons"),
        plot=report(update("result/{area}/compare/{sides}/{suites}.svg"), category="Comparisons"),
        manifest=update("result/{area}/compare/{sides}/{suites}.json"),
    log:
        "work/state/logs/{area}/compare/{sides}/{suites}.log",
    resources:
        machine=1,
    message:
        "Publish {output.page}"
    shell:
        "{JOB} publish {input.page:q} {output.page:q}"
