# Ask for a report: snakemake -j1 result/amd-cpu/cpu/small_work.md
#
#   setup_extern → build → measure → aggregate → render → publish
#
# The rules state these edges. `bench` answers their questions, such as which lanes a suite has.
# docs/workflow.md explains the paths, and config/README.md what can be set.

from snakemake.utils import min_version

from tenferro_bench.model.base import NAME, SUITE_NAME
from tenferro_bench.workflow.graph import output_of
from tenferro_bench.workflow.snakefile import Bench, beside_the_page, job

min_version("9.27")

bench = Bench(workflow, config, rules)

# Every local rule takes the one machine, so that nothing overlaps a timing job under any -j.
workflow.register_resource("machine", 1)

# A user's rules may lack that resource, so a timing job takes all the cores too.
ALL_CORES = 1 << 16


wildcard_constraints:
    # A target profile's name, or trial/ and that name, and then a trial's own name after a +.
    area=f"{NAME}|trial/{NAME}([+]{NAME})?",
    profile=NAME,
    suite=SUITE_NAME,
    suites=f"{SUITE_NAME}([+]{NAME})*",
    backend=NAME,
    threads="[0-9]+",
    kind="compare|calibrate|explain",
    sides="[^/]+",
    side="[^/]+",
    source="[^/]+",
    features="[^/]+",
    name="[^/]+",
    # Fingerprints: of what was asked for, and of the code that renders it.
    key="[^/]+",
    templates="[^/]+",
    # It counts up when a result no longer holds, for example because a row failed.
    attempt="[0-9]+",


include: "workflow/rules/build.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/matrix.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/explanation.smk"
include: "workflow/rules/unit_tests.smk"
include: "workflow/rules/gaps.smk"
include: "workflow/rules/summaries.smk"


rule all:
    default_target: workflow.modifier.is_main_snakefile()
    input:
        bench.default_reports,
    localrule: True


onstart:
    bench.start()


onsuccess:
    bench.finish()


onerror:
    bench.stop()
