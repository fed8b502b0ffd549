# These follow the published reports, and never start a measurement.

PUBLISHING = (
    rules.publish,
    rules.publish_matrix,
    rules.publish_comparison,
    rules.publish_unit_tests,
    rules.publish_gaps,
)


rule gaps:
    """The top of each profile's gaps."""
    input:
        bench.follows("result/gaps.md", rules.publish, rules.publish_gaps),
    output:
        page=update("result/gaps.md"),
    log:
        "work/state/logs/result/gaps.md.log",
    localrule: True
    resources:
        machine=1,
    message:
        "Write {output} from what is published"
    shell:
        job("summarise", "page")


rule status:
    """Each machine's latest comparison and unit tests."""
    input:
        bench.follows("result/status.md", rules.publish_comparison, rules.publish_unit_tests),
    output:
        page=update("result/status.md"),
    log:
        "work/state/logs/result/status.md.log",
    localrule: True
    resources:
        machine=1,
    message:
        "Write {output} from what is published"
    shell:
        job("summarise", "page")


rule site:
    """All the reports as HTML, with each case's history."""
    input:
        bench.follows("site/index.html", *PUBLISHING),
    output:
        page=update("site/index.html"),
    log:
        "work/state/logs/site/index.html.log",
    localrule: True
    resources:
        machine=1,
    message:
        "Write {output} from what is published"
    shell:
        job("summarise", "page")


rule committed:
    """A copy of a file under result/, for a rule that must not measure it again."""
    input:
        bench.follows("work/committed/{path}", *PUBLISHING),
    output:
        page=update("work/committed/{path}"),
    log:
        "work/state/logs/work/committed/{path}.log",
    localrule: True
    resources:
        machine=1,
    message:
        "Write {output} from what is published"
    shell:
        job("summarise", "page")
