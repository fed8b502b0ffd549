# A comparison, such as result/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work.md, and
# a calibration, such as result/trial/local/calibrate/0.9.0/cpu/small_work.md.


rule compare:
    """Both sides in turns, at every thread count. Stores one raw run."""
    input:
        spec=ancient(bench.spec("compare")),
        builds=bench.needs("compare", rules.build, rules.build_benches),
        setups=bench.needs("compare", rules.setup_extern),
    output:
        result="work/compare/{profile}/{sides}/{suites}/{key}/{attempt}.json",
    log:
        "work/compare/{profile}/{sides}/{suites}/{key}/{attempt}.log",
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("compare"),
    message:
        "{params.about}"
    shell:
        job("compare {log:q} {output.result:q} {input.spec:q}")


rule calibrate:
    """Compares a side with itself again and again. Each run is stored as it ends."""
    input:
        spec=ancient(bench.spec("calibrate")),
        builds=bench.needs("calibrate", rules.build, rules.build_benches),
        setups=bench.needs("calibrate", rules.setup_extern),
    output:
        result="work/calibrate/{profile}/{sides}/{suites}/{key}/{attempt}.json",
    log:
        "work/calibrate/{profile}/{sides}/{suites}/{key}/{attempt}.log",
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("calibrate"),
    message:
        "{params.about}"
    shell:
        job("calibrate {log:q} {output.result:q} {input.spec:q}")


rule explain:
    """Profiles a comparison's largest changes on both sides, and finds the functions behind them."""
    input:
        spec=ancient(bench.spec("explain")),
        pairs=bench.needs("explain", rules.compare, rules.allocate),
        setups=bench.needs("explain", rules.setup_extern),
    output:
        result="work/explain/{profile}/{sides}/{suites}/{key}/{attempt}.json",
    log:
        "work/explain/{profile}/{sides}/{suites}/{key}/{attempt}.log",
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("explain"),
    message:
        "{params.about}"
    shell:
        job("explain {log:q} {output.result:q} {input.spec:q} {input.pairs:q} {input.setups:q}")


rule aggregate_pairs:
    """Joins the stored pairs, and a reference backend's rows, to the cases."""
    input:
        spec=ancient(bench.spec("aggregate_pairs")),
        pairs=bench.needs("aggregate_pairs", rules.compare, rules.calibrate, rules.allocate),
        references=bench.needs("aggregate_pairs", rules.measure),
        explained=bench.needs("aggregate_pairs", rules.explain),
    output:
        manifest="work/aggregate_pairs/{area}/{kind}/{sides}/{suites}/{key}/{attempt}.json",
    log:
        "work/aggregate_pairs/{area}/{kind}/{sides}/{suites}/{key}/{attempt}.log",
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("aggregate_pairs"),
    message:
        "{params.about}"
    shell:
        job(
            "aggregate_pairs {log:q} {output.manifest:q} {input.spec:q} {input.pairs:q} {input.references:q}"
        )


use rule render as render_comparison with:
    input:
        manifest=rules.aggregate_pairs.output.manifest,
    output:
        page="work/render_comparison/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.md",
        beside=multiext(
            "work/render_comparison/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report",
            ".csv",
            ".svg",
            ".json",
            ".comment.md",
        ),
    log:
        "work/render_comparison/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.log",
    localrule: True
    params:
        about=bench.about("render_comparison"),
        report=bench.report("compare"),


use rule publish as publish_comparison with:
    input:
        rendered=bench.rendered("compare", rules.render_comparison),
        outdated=bench.outdated("compare"),
    output:
        page=report(update("result/{area}/compare/{sides}/{suites}.md"), category="Comparisons"),
        sheet=report(update("result/{area}/compare/{sides}/{suites}.csv"), category="Comparisons"),
        plot=report(update("result/{area}/compare/{sides}/{suites}.svg"), category="Comparisons"),
        manifest=update("result/{area}/compare/{sides}/{suites}.json"),
    log:
        "work/state/logs/{area}/compare/{sides}/{suites}.log",
    localrule: True


use rule render as render_calibration with:
    input:
        manifest=rules.aggregate_pairs.output.manifest,
    output:
        page="work/render_calibration/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.md",
    log:
        "work/render_calibration/{area}/{kind}/{sides}/{suites}/{key}/{attempt}/{templates}/report.log",
    localrule: True
    params:
        about=bench.about("render_calibration"),
        report=bench.report("calibrate"),


use rule publish as publish_calibration with:
    input:
        rendered=bench.rendered("calibrate", rules.render_calibration),
        outdated=bench.outdated("calibrate"),
    output:
        page=update("result/{area}/calibrate/{sides}/{suites}.md"),
    log:
        "work/state/logs/{area}/calibrate/{sides}/{suites}.log",
    localrule: True
