rule unit_tests:
    """Runs a subject's own tests, and keeps their output whether they pass or not."""
    input:
        unpack(bench.inputs("work/unit_tests/{job}.txt")),
    output:
        page="work/unit_tests/{job}.txt",
        record="work/unit_tests/{job}.yaml",
    log:
        "work/unit_tests/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} unit_tests {output.page:q}"


rule publish_unit_tests:
    """Such as result/amd-cpu/unit-tests/0.9.0.txt."""
    input:
        unpack(bench.unit_test_inputs),
    output:
        page=update("result/{area}/unit-tests/{sides}.txt"),
        record=update("result/{area}/unit-tests/{sides}.yaml"),
    log:
        "work/state/logs/{area}/unit-tests/{sides}.log",
    resources:
        machine=1,
    message:
        "Publish {output.page}"
    shell:
        "{JOB} publish {input.page:q} {output.page:q}"
