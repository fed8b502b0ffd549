# One row's explanation, such as result/trial/local/explain/0.7.1..0.9.0/cpu/small_work.md.


use rule render as render_explanation with:
    input:
        spec=ancient(bench.spec("render_explanation")),
        manifest=bench.needs("render_explanation", rules.aggregate_pairs),
    output:
        page=output_of("render_explanation"),
        beside=beside_the_page("explain"),
    log:
        output_of("render_explanation", ".log"),
    localrule: True
    params:
        about=bench.about("render_explanation"),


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
