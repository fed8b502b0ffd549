# One row's explanation, such as result/trial/local/explain/0.7.1..0.9.0/cpu/small_work.md.


use rule render as render_explanation with:
    input:
        manifest=rules.aggregate_pairs.output.manifest,
    output:
        page="work/render_explanation/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.md",
        beside=multiext(
            "work/render_explanation/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report",
            ".csv",
            ".svg",
            ".json",
        ),
    log:
        "work/render_explanation/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.log",
    localrule: True
    params:
        about=bench.about("render_explanation"),
        report=bench.report("explain"),


use rule publish as publish_explanation with:
    input:
        rendered=bench.rendered("explain", rules.render_explanation),
        outdated=bench.outdated("explain"),
    output:
        page=update("result/{area}/explain/{sides}/{suites}.md"),
        sheet=update("result/{area}/explain/{sides}/{suites}.csv"),
        plot=update("result/{area}/explain/{sides}/{suites}.svg"),
        manifest=update("result/{area}/explain/{sides}/{suites}.json"),
    log:
        "work/state/logs/{area}/explain/{sides}/{suites}.log",
    localrule: True
