# A side's own tests, such as result/amd-cpu/unit-tests/0.9.0.txt.


rule unit_tests:
    """Runs the tests, and keeps their output whether they pass or not."""
    input:
        spec=ancient(bench.spec("unit_tests")),
        setups=bench.needs("unit_tests", rules.setup_extern),
    output:
        page=output_of("unit_tests"),
        record=output_of("unit_tests", ".yaml"),
    log:
        output_of("unit_tests", ".log"),
    localrule: True
    resources:
        machine=1,
    params:
        about=bench.about("unit_tests"),
    message:
        "{params.about}"
    shell:
        job("unit_tests", "page")


use rule publish as publish_unit_tests with:
    input:
        rendered=bench.rendered("unit-tests", rules.unit_tests),
        outdated=bench.outdated("unit-tests"),
    output:
        page=update("result/{area}/unit-tests/{side}.txt"),
        record=update("result/{area}/unit-tests/{side}.yaml"),
    log:
        "work/state/logs/{area}/unit-tests/{side}.log",
    localrule: True
