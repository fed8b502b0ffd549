# Ask for a report: snakemake -j1 result/amd-cpu/cpu/small_work.md
# docs/architecture.md says how the jobs are planned, and config/README.md what can be set.

import shlex
import sys

from snakemake.utils import min_version

from tenferro_bench.jobs.workflow import Bench
from tenferro_bench.model.base import NAME, SUITE_NAME

min_version("9.27")

bench = Bench(workflow)

# With exec, a job is Snakemake's own child, and notices if Snakemake is killed.
JOB = f"exec {shlex.quote(sys.executable)} -P -m tenferro_bench.jobs"

# Every local rule takes the one machine, so that nothing runs beside a clock under any -j.
workflow.register_resource("machine", 1)


wildcard_constraints:
    area=f"(trial/)?{NAME}",
    suite=SUITE_NAME,
    sides="[^/]+",
    suites=f"{SUITE_NAME}([+]{NAME})*",


rule all:
    default_target: True
    input:
        bench.default_reports,


include: "workflow/rules/provision.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/allocate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/matrix.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/calibrate.smk"
include: "workflow/rules/unit_tests.smk"


# On a cluster, all but the timing stays on the login node, which has the network.
workflow.localrules(*(rule.name for rule in workflow.rules if rule.name != "allocate"))


onstart:
    bench.start()


onsuccess:
    bench.finish()


onerror:
    bench.stop()
