# A validation matrix, such as result/amd-cpu/matrix/cpu/operators.md.


use rule render as render_matrix with:
    input:
        manifest=rules.aggregate.output.manifest,
    output:
        page="work/render_matrix/{area}/{suite}/{key}/{attempt}/{templates}/report.md",
        beside=multiext(
            "work/render_matrix/{area}/{suite}/{key}/{attempt}/{templates}/report", ".csv", ".json"
        ),
    log:
        "work/render_matrix/{area}/{suite}/{key}/{attempt}/{templates}/report.log",
    localrule: True
    params:
        about=bench.about("render_matrix"),
        report=bench.report("matrix"),


use rule publish as publish_matrix with:
    input:
        rendered=bench.rendered("matrix", rules.render_matrix),
        outdated=bench.outdated("matrix"),
    output:
        page=report(update("result/{area}/matrix/{suite}.md"), category="Matrices"),
        sheet=report(update("result/{area}/matrix/{suite}.csv"), category="Matrices"),
        manifest=update("result/{area}/matrix/{suite}.json"),
    log:
        "work/state/logs/{area}/matrix/{suite}.log",
    localrule: True
