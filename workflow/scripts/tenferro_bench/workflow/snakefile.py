"""What the Snakefile and its rules call."""

import functools
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from snakemake.exceptions import IncompleteCheckpointException, WorkflowError
from snakemake.io import IOFile

from .. import console
from ..catalog import variables
from ..catalog.config import Config, load_config, module_config
from ..catalog.suites import suite_files
from ..host import cluster, locks
from ..model.base import SUITE_NAME, ExitStatus, Stop, UserError, status_of
from ..model.places import BUNDLED, RESULT, TRIAL, WORK
from ..model.reports import SUFFIXES, Kind, Report
from ..pages.reports.terminal import announce
from ..selection.requests import Requests
from ..store import ignores, manifests
from .execution import OF_THE_COMMAND, Ended, Execution
from .forecast import seconds_left
from .graph import Forcing, Job, Plan, Work, output_of
from .intermediates import plan_towards
from .jobs import PROGRAM
from .reports import plan_report
from .rules import summarise
from .rules.allocate import AllocationSpec
from .rules.confirm import ConfirmResult, plan_confirmation
from .rules.measure import LATER_S
from .rules.publish import is_published, mark_outdated, other_hardware
from .rules.render import RENDER_RULES

P = ParamSpec("P")
T = TypeVar("T")
Wildcards = Any
Rule = Any

_ALLOCATIONS = 8
"""How many reports may be in a cluster's queue at once, unless --resources says otherwise."""


def job(rule: str, output: str = "result") -> str:
    """The shell command that calls `run` in the rule's file, with its log, output and inputs.

    With exec, the job notices if Snakemake is killed.
    """
    program = shlex.join(PROGRAM).replace("{", "{{").replace("}", "}}")
    later = f"{LATER_S}={{params.later_s}} " if rule.startswith("measure") else ""
    return f"{later}exec {program} {rule} {{log:q}} {{output.{output}:q}} {{input:q}}"


def beside_the_page(kind: Kind) -> list[str]:
    """The other outputs of the rule that renders such a report."""
    return [output_of(RENDER_RULES[kind], suffix) for suffix in SUFFIXES[kind][:-1]]


def _plainly(function: Callable[P, T]) -> Callable[P, T]:
    """Snakemake would wrap a user's mistake, a full disk or Ctrl-C in a traceback."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except (Stop, OSError) as error:
            console.error(error)
            status = status_of(error)
            raise Ended(status, str(error)) from None
        except KeyboardInterrupt:
            raise Ended(ExitStatus.INTERRUPTED, "it was interrupted") from None

    return call


_RULES = BUNDLED / "workflow/rules"
_MOST_ASKED = 10_000
"""A rule with wildcards may need a file that it could make itself, without end."""


class Bench:
    """Its methods give a rule's input functions and params. Each takes the rule's own name."""

    @_plainly
    def __init__(self, workflow: Any, config: Mapping[str, object], rules: Any) -> None:
        self._workflow, self._rules = workflow, rules
        self._is_module = not workflow.modifier.is_main_snakefile()
        self._outdated: dict[Report, list[str]] = {}
        self._confirming: dict[str, tuple[Job, list[str]]] = {}
        self._folder_lock: locks.Lock | None = None
        self._edges: dict[str, set[str]] = defaultdict(set)
        """By rule, the earlier rules that it names."""
        if not workflow.remote_exec:  # A node reads its spec, and neither config nor sources.
            self.execution = OF_THE_COMMAND.get() or Execution(self._requests(config))
            if self.execution.requests.cluster and not self._has_allocations():
                workflow.register_resource("allocations", _ALLOCATIONS)

    def _has_allocations(self) -> bool:
        return "allocations" in self._workflow.resource_settings.resources

    def _requests(self, keys: Mapping[str, object]) -> Requests:
        # Snakemake's own reading of the files would lose their lines, and turn 1.10 into 1.1.
        given = self._workflow.config_settings
        typed = keys if self._is_module else given.config or {}
        layers = variables.in_effect(os.environ, Config.model_fields.keys() - typed, ["all"])
        if self._is_module:
            config = module_config(keys, layers)
        else:
            config = load_config(given.configfiles, typed, layers)
        # The Slurm profile is known by its scopes, since a --resources flag replaces its resources.
        on_cluster = "allocations" in self._workflow.resource_settings.overwrite_resource_scopes
        requests = Requests(config, cluster=on_cluster)
        if (
            config.cases
            or config.exclude
            or config.backends
            or config.issue
            or config.cases_of
            or config.skip
            or config.values
        ):
            requests.check_filters(requests.readable(suite_files(config.suite_files)))
        return requests

    @property
    def _dry(self) -> bool:
        return bool(self._workflow.executor_plugin is None or self._workflow.dryrun)

    @functools.cached_property
    def _plan(self) -> Plan:
        """Snakemake knows its executor, and what was forced, only once the Snakefile is read."""
        requests, dag = self.execution.requests, self._workflow.dag_settings
        if self._workflow.non_local_exec and not requests.cluster:
            raise UserError("this would time the login node; use --profile profiles/slurm")
        self._hold_the_folder()
        named = self._targets if dag.forcetargets else []
        named += map(os.path.relpath, dag.forcerun)
        rules = (
            _folder_of(rule)
            for rule in self._workflow.rules
            if (dag.forceall or rule.name in named) and rule.output and _is_of_a_job(rule.output[0])
        )
        files = frozenset(map(Path, filter(_is_of_a_job, named)))
        return Plan(requests, self.execution.asked, Forcing(frozenset(rules), files))

    def _hold_the_folder(self) -> None:
        """A user's workflow has Snakemake's own lock."""
        if not (self._dry or self._is_module or self._folder_lock):
            self._folder_lock = self.execution.held.enter_context(locks.hold_folder())

    @property
    def _targets(self) -> list[str]:
        return list(map(os.path.relpath, self._workflow.dag_settings.targets))

    def _job(self, rule: str, wildcards: Wildcards) -> Job:
        asked = Job(rule, dict(wildcards.items()))
        if self._workflow.remote_exec:
            return replace(asked, work=Work("Take the times", AllocationSpec.read(asked.spec_file)))
        return self._take_on(self._plan.jobs.get(asked.output) or plan_towards(self._plan, asked))

    def _take_on(self, job: Job) -> Job:
        if job.output not in self.execution.jobs:
            self.execution.take_on(job, dry=self._dry)
            for each in job.with_all_needs().values():
                if dropped := {need.rule for need in each.work.needs} - self._edges[each.rule]:
                    raise LookupError(f"the rule {each.rule} has no input from {min(dropped)}")
                self._overrule_records(each.output)
        return job

    def _overrule_records(self, output: Path) -> None:
        """Drops Snakemake's record of the inputs behind an output.

        A job has fewer inputs once it is done, and without our profile Snakemake would rerun it.
        """
        if len(self._workflow.rerun_triggers) > 1 and output.exists():
            self._workflow.persistence.cleanup_metadata(IOFile(str(output)))

    def spec(self, rule: str) -> Callable[[Wildcards], str]:
        """The file that tells the job what to do, so that it reads no config and no source."""
        return _plainly(lambda wildcards: str(self._job(rule, wildcards).spec_file))

    def needs(self, rule: str, *earlier: Rule) -> Callable[[Wildcards], list[str]]:
        """The outputs of those jobs of the earlier rules that this job needs."""
        self._edges[rule].update(map(_folder_of, earlier))
        return _plainly(lambda wildcards: _outputs(earlier, self._job(rule, wildcards).work.needs))

    def about(self, rule: str) -> Callable[[Wildcards], str]:
        return _plainly(lambda wildcards: self._job(rule, wildcards).work.about)

    @_plainly
    def about_allocation(self, wildcards: Wildcards, resources: Any) -> str:
        """With the resources as Snakemake has them, since its flags can replace ours."""
        asked = {name: value for name, value in resources.items() if value is not None}
        return (
            f"{self._job('allocate', wildcards).work.about}. It asks for {cluster.describe(asked)}"
        )

    def seconds_after(self, wildcards: Wildcards, output: Any) -> int:
        others = (job for path, job in self.execution.jobs.items() if str(path) != output[0])
        return round(seconds_left(others))

    def slurm_resources(self) -> dict[str, Callable[[Wildcards], int | str | None]]:
        """None leaves a resource unset. A job whose rows are stored already needs none."""

        @_plainly
        def resource(name: str, wildcards: Wildcards) -> int | str | None:
            spec = self._job("allocate", wildcards).work.spec
            return spec.resources.get(name) if isinstance(spec, AllocationSpec) else 0

        return {name: functools.partial(resource, name) for name in cluster.RESOURCES}

    def rendered(self, kind: Kind, rule: Rule) -> Callable[[Wildcards], list[str]]:
        """The outputs of the rule's job for a report. Asking for them plans all its jobs."""
        return _plainly(
            lambda wildcards: _outputs([rule], [self._page(_report_of(kind, wildcards))])
        )

    def outdated(self, kind: Kind) -> Callable[[Wildcards], list[str]]:
        """An input that a report has only while it differs from its rendering."""

        def marks(wildcards: Wildcards) -> list[str]:
            report = _report_of(kind, wildcards)
            self._page(report)
            return self._outdated[report]

        return _plainly(marks)

    def _page(self, report: Report) -> Job:
        pages = self.execution.pages
        if report not in pages:
            ignores.hide_private(report)
            job = pages[report] = self._take_on(plan_report(self._plan, report))
            current = is_published(job.output, report)
            self._outdated[report] = (
                [] if current else [str(mark_outdated(*map(report.file, report.suffixes)))]
            )
            self._overrule_records(report.page)
            requests = self.execution.requests
            if not (current or requests.cluster) and (
                warning := other_hardware(report, requests.host)
            ):
                console.say(warning)
        return pages[report]

    def follows(self, page: Path | str, *publishing: Rule) -> Callable[[Wildcards], list[str]]:
        """The inputs of a file that is made from published reports.

        Naming a report would measure it. So the inputs are those of these rules' reports that the
        user asked for too, and a mark if the file is not made from what is published now.
        """

        def inputs(wildcards: Wildcards) -> list[str]:
            path, asked = Path(str(page).format_map(wildcards)), self._asked
            found = [
                target
                for target in asked
                if any(rule.rule.is_producer(target) for rule in publishing)
                and not Path(target).is_relative_to(TRIAL)
            ]
            self._hold_the_folder()
            self._overrule_records(path)
            self.execution.other_logs.append(summarise.log_of(path))
            if summarise.is_current(path, coming=bool(found)):
                return found
            return [*found, str(mark_outdated(path))]

        return _plainly(inputs)

    def confirmed(self, rule: Rule) -> Callable[[Wildcards], list[str]]:
        """The inputs of a profile's gaps: the rule's result, and a mark if they are outdated."""

        def inputs(wildcards: Wildcards) -> list[str]:
            report = Report.of_gaps(wildcards.profile)
            ignores.hide_private(report)
            job, _ = self._confirmation(report.profile)
            self._overrule_records(report.page)
            self.execution.other_logs.append(summarise.log_of(report.page))
            found = _outputs([rule], [job])
            if not job.due and summarise.is_current(report.page, coming=False):
                text = manifests.text_of(ConfirmResult.read(job.output).confirmation)
                if report.manifest.read_text(encoding="utf-8") == text:
                    return found
            return [*found, str(mark_outdated(*map(report.file, report.suffixes)))]

        return _plainly(inputs)

    @_plainly
    def coming_reports(self, wildcards: Wildcards) -> list[str]:
        return self._confirmation(wildcards.profile)[1]

    def _confirmation(self, profile: str) -> tuple[Job, list[str]]:
        """With the pages that it waits for: those that were asked for too, or else are none yet."""
        if profile not in self._confirming:
            pages = (each for each in self._asked if self._is_a_suite_of(profile, each))
            asked, requests = list(map(Report.at, pages)), self.execution.requests
            if not (asked or manifests.suites_of(profile)):
                asked = [each.report for each in requests.select(profile, ["all"])]
                if any(each.trial for each in asked):
                    raise UserError(f"{profile} has no report yet, and a trial has no gaps")
            coming = [each for each in asked if self._page(each).due or self._outdated[each]]
            job = self._take_on(plan_confirmation(self._plan, profile, coming))
            self._confirming[profile] = job, [str(each.page) for each in coming]
        return self._confirming[profile]

    @staticmethod
    def _is_a_suite_of(profile: str, target: str) -> bool:
        return bool(re.fullmatch(rf"{RESULT}/{re.escape(profile)}/{SUITE_NAME}\.\w+", target))

    @functools.cached_property
    def _asked(self) -> list[str]:
        """The targets, with all that they need through `all` and through the user's own rules."""
        workflow = self._workflow
        found = self._targets or [workflow.default_target]
        found += map(os.path.relpath, workflow.dag_settings.forcerun)
        rules = [r for r in workflow.rules if not Path(r.snakefile).is_relative_to(_RULES)]
        for target in found:  # It grows.
            for rule in (r for r in rules if r.name == target or r.is_producer(target)):
                with suppress(WorkflowError, IncompleteCheckpointException):
                    wildcards = rule.get_wildcards(None if rule.name == target else target)
                    needs = map(os.path.relpath, rule.expand_input(wildcards)[0])
                    found += [each for each in needs if each not in found][
                        : _MOST_ASKED - len(found)
                    ]
        return found

    @_plainly
    def default_reports(self, _: Wildcards) -> list[str]:
        requests = self.execution.requests
        return [str(each.report.page) for each in requests.select(requests.config.target, ["all"])]

    @_plainly
    def start(self) -> None:
        self.execution.start()

    @_plainly
    def finish(self) -> None:
        self.execution.limit_the_cache()
        if OF_THE_COMMAND.get():  # The command announces the reports, and sets the exit status.
            return
        strict = self.execution.requests.config.strict
        if status := announce(self.execution.published(), only_problems=True, strict=strict):
            raise SystemExit(status)

    @_plainly
    def stop(self) -> None:
        raise self.execution.explain_failure()


def _report_of(kind: Kind, wildcards: Wildcards) -> Report:
    name = wildcards.get("suite") or wildcards.get("suites") or wildcards.side
    return Report.in_area(wildcards.area, kind, name, wildcards.get("sides", ""))


def _is_of_a_job(path: str) -> bool:
    return path.startswith(f"{WORK}/")


def _folder_of(rule: Rule) -> str:
    """The rule's name in our Snakefile. A user's workflow may import it under another name."""
    return Path(rule.output[0]).parts[1]


def _outputs(rules: Sequence[Rule], jobs: Sequence[Job]) -> list[str]:
    patterns = {_folder_of(rule): rule.output for rule in rules}
    return [str(p).format_map(job.wildcards) for job in jobs for p in patterns.get(job.rule, ())]
