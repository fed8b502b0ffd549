# A validation matrix, such as result/amd-cpu/matrix/cpu/operators.md.


use rule render as render_matrix with:
    input:
        spec=ancient(bench.spec("render_matrix")),
        manifest=bench.needs("render_matrix", rules.aggregate),
    output:
        page=output_of("render_matrix"),
        beside=beside_the_page("matrix"),
    log:
        output_of("render_matrix", ".log"),
    localrule: True
    params:
        about=bench.about("render_matrix"),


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
