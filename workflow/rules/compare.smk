# A comparison, such as result/amd-cpu/compare/0.7.1..0.9.0/cpu/small_work.md, and
# a calibration, such as result/trial/local/calibrate/0.9.0/cpu/small_work.md.


rule compare:
    """Both sides in turns, at every thread count. Stores one raw run."""
    input:
        spec=ancient(bench.spec("compare")),
        builds=bench.needs("compare", rules.build, rules.build_benches),
        setups=bench.needs("compare", rules.setup_extern),
    output:
        result=output_of("compare"),
    log:
        output_of("compare", ".log"),
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("compare"),
    message:
        "{params.about}"
    shell:
        job("compare")


rule calibrate:
    """Compares a side with itself again and again. Each run is stored as it ends."""
    input:
        spec=ancient(bench.spec("calibrate")),
        builds=bench.needs("calibrate", rules.build, rules.build_benches),
        setups=bench.needs("calibrate", rules.setup_extern),
    output:
        result=output_of("calibrate"),
    log:
        output_of("calibrate", ".log"),
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("calibrate"),
    message:
        "{params.about}"
    shell:
        job("calibrate")


rule explain:
    """Profiles a comparison's largest changes on both sides, and finds the functions behind them."""
    input:
        spec=ancient(bench.spec("explain")),
        pairs=bench.needs("explain", rules.compare, rules.allocate),
        setups=bench.needs("explain", rules.setup_extern),
    output:
        result=output_of("explain"),
    log:
        output_of("explain", ".log"),
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("explain"),
    message:
        "{params.about}"
    shell:
        job("explain")


rule aggregate_pairs:
    """Joins the stored pairs, and a reference backend's rows, to the cases."""
    input:
        spec=ancient(bench.spec("aggregate_pairs")),
        pairs=bench.needs("aggregate_pairs", rules.compare, rules.calibrate, rules.allocate),
        references=bench.needs("aggregate_pairs", rules.measure),
        explained=bench.needs("aggregate_pairs", rules.explain),
    output:
        manifest=output_of("aggregate_pairs"),
    log:
        output_of("aggregate_pairs", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("aggregate_pairs"),
    message:
        "{params.about}"
    shell:
        job("aggregate_pairs", "manifest")


use rule render as render_comparison with:
    input:
        spec=ancient(bench.spec("render_comparison")),
        manifest=bench.needs("render_comparison", rules.aggregate_pairs),
    output:
        page=output_of("render_comparison"),
        beside=beside_the_page("compare"),
    log:
        output_of("render_comparison", ".log"),
    localrule: True
    params:
        about=bench.about("render_comparison"),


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
        spec=ancient(bench.spec("render_calibration")),
        manifest=bench.needs("render_calibration", rules.aggregate_pairs),
    output:
        page=output_of("render_calibration"),
    log:
        output_of("render_calibration", ".log"),
    localrule: True
    params:
        about=bench.about("render_calibration"),


use rule publish as publish_calibration with:
    input:
        rendered=bench.rendered("calibrate", rules.render_calibration),
        outdated=bench.outdated("calibrate"),
    output:
        page=update("result/{area}/calibrate/{sides}/{suites}.md"),
    log:
        "work/state/logs/{area}/calibrate/{sides}/{suites}.log",
    localrule: True
