rule calibrate:
    """Compares a side with itself again and again. Each run is stored as it ends."""
    input:
        unpack(bench.inputs("work/calibrate/{job}.json")),
    output:
        receipt="work/calibrate/{job}.json",
    log:
        "work/calibrate/{job}.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} calibrate {output.receipt:q}"


rule render_calibration:
    """Counts the right and the wrong verdicts."""
    input:
        unpack(bench.inputs("work/render_calibration/{job}/report.md")),
    output:
        page="work/render_calibration/{job}/report.md",
    log:
        "work/render_calibration/{job}/report.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} render_calibration {output.page:q}"


rule publish_calibration:
    """Such as result/trial/local/calibrate/0.9.0/cpu/small_work.md."""
    input:
        unpack(bench.calibration_inputs),
    output:
        page=update("result/{area}/calibrate/{sides}/{suites}.md"),
    log:
        "work/state/logs/{area}/calibrate/{sides}/{suites}.log",
    resources:
        machine=1,
    message:
        "Publish {output.page}"
    shell:
        "{JOB} publish {input.page:q} {output.page:q}"
