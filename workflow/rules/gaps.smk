# What to optimise next, such as result/small-vm/gaps.md. It ranks the reports that are there.


rule confirm:
    """Measures the top of each list again in pairs, and profiles it. Stores one raw run."""
    input:
        spec=ancient(bench.spec("confirm")),
        reports=bench.coming_reports,
        builds=bench.needs("confirm", rules.build),
        setups=bench.needs("confirm", rules.setup_extern),
    output:
        result=output_of("confirm"),
    log:
        output_of("confirm", ".log"),
    localrule: True
    threads: ALL_CORES
    resources:
        machine=1,
    params:
        about=bench.about("confirm"),
    message:
        "{params.about}"
    shell:
        job("confirm")


rule publish_gaps:
    input:
        bench.confirmed(rules.confirm),
    output:
        page=update("result/{profile}/gaps.md"),
        sheet=update("result/{profile}/gaps.csv"),
        plot=update("result/{profile}/gaps.svg"),
        manifest=update("result/{profile}/gaps.json"),
    log:
        "work/state/logs/result/{profile}/gaps.md.log",
    localrule: True
    resources:
        machine=1,
    message:
        "Write {output.page} from the profile's reports"
    shell:
        job("summarise", "page")
