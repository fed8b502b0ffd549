rule render_matrix:
    """Sets each case's two modes side by side."""
    input:
        unpack(bench.inputs("work/render_matrix/{job}/report.md")),
    output:
        page="work/render_matrix/{job}/report.md",
        beside=multiext("work/render_matrix/{job}/report", ".csv", ".json"),
    log:
        "work/render_matrix/{job}/report.log",
    resources:
        machine=1,
    params:
        about=bench.about,
    message:
        "{params.about}"
    shell:
        "{JOB} render {input.manifest:q} {output.page:q}"


rule publish_matrix:
    """Such as result/amd-cpu/matrix/cpu/operators.md."""
    input:
        unpack(bench.matrix_inputs),
    output:
        page=report(update("result/{area}/matrix/{suite}.md"), category="Matrices"),
        sheet=report(update("result/{area}/matrix/{suite}.csv"), category="Matrices"),
        manifest=update("result/{area}/matrix/{suite}.json"),
    log:
        "work/state/logs/{area}/matrix/{suite}.log",
    resources:
        machine=1,
    message:
        "Publish {output.page}"
    shell:
        "{JOB} publish {input.page:q} {output.page:q}"
