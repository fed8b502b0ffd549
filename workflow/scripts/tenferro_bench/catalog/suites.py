"""Finds suite files, and resolves them into cases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..model.base import SUITE_NAME, UserError
from ..model.manifest import Labels, Listing, Route, Section, matches
from ..model.task import Effort, InstanceRef, Task, Timing, Workload
from . import files, products
from .config import Config, Coverage, folders, load_config
from .files import Document, Location
from .instances import find_instances
from .operations import operations
from .suite_schema import CaseEntry, SectionEntry, SuiteFile


@dataclass(frozen=True)
class Case:
    listing: Listing
    workload: Workload
    timing: Timing
    route: Route
    coverage: Coverage
    instance: InstanceRef | None = None

    def answers_to(self, pattern: str) -> bool:
        """An instance's name stands for each of its paths."""
        named = bool(self.instance) and matches(self.listing.labels.operation, pattern)
        in_section = pattern == f"section:{self.listing.section}"
        return named or in_section or matches(self.listing.id, pattern)

    def task(self, effort: Effort) -> Task:
        operation = operations()[self.workload.op]
        return Task(
            workload=self.workload,
            family=operation.family,
            reference=operation.reference,
            timing=self.timing,
            effort=effort,
            route=self.listing.route,
            setup=self.route.setup,
            gradients=self.route.gradients,
            instance=self.instance,
        )


@dataclass(frozen=True)
class Suite:
    name: str
    document: Document
    title: str
    about: str
    backends: tuple[str, ...]
    sections: dict[str, Section]
    routes: dict[str, Route]
    cases: tuple[Case, ...]
    headings: dict[str, str]
    threads: tuple[int, ...] | None
    timeout_s: float


def suite_files() -> dict[str, Path]:
    found = {}
    for folder in folders():
        for path in (folder / "suites").glob("*/[!.]*"):
            if path.suffix not in (".yaml", ".yml"):
                continue
            name = f"{path.parent.name}/{path.stem}"
            if not re.fullmatch(SUITE_NAME, name):
                raise UserError(f"{path}: name it with lower-case letters, digits, - _ and .")
            found[name] = path
    return dict(sorted(found.items()))


def load_suite(name: str, config: Config | None = None, within: tuple[str, ...] = ()) -> Suite:
    known = suite_files()
    if name not in known:
        raise UserError(f"no suite is called {name!r}{files.suggest(name, known)}")
    return read_suite(name, known[name], config, within)


def read_suite(
    name: str, path: Path, config: Config | None = None, within: tuple[str, ...] = ()
) -> Suite:
    """`within` names the suites whose `select` led here."""
    document = files.read(path)
    suite = files.validate(SuiteFile, document.content, [document])
    if not suite.sections:
        suite = suite.model_copy(update={"sections": {"cases": SectionEntry(title="Cases")}})
    cases: dict[str, Case] = {}
    unused = set(suite.rename)
    for index, product in enumerate(suite.cases):
        at: Location = ["cases", index]
        try:
            for content in products.expand(product):
                given = files.validate(CaseEntry, content, [document], at)
                unused.discard(given.id)
                case = _resolve(given, suite)
                if cases.setdefault(case.listing.id, case) is not case:
                    raise ValueError(f"two cases have the id {case.listing.id!r}")
        except ValueError as error:
            raise document.error(at, str(error)) from None
    borrowed = [*_selected(suite, document, config, (*within, name))]
    if suite.instances:
        borrowed += _of_instances(suite, config or load_config([], {}))
    for case in borrowed:
        if cases.setdefault(case.listing.id, case) is not case:
            raise document.error([], f"two cases have the id {case.listing.id!r}")
    if not cases:
        raise document.error([], "a suite needs `cases`, `select` or `instances`")
    for old in unused:
        raise document.error(["rename", old], f"no case has this id{files.suggest(old, cases)}")
    return Suite(
        name=name,
        document=document,
        title=suite.title or name,
        about=suite.about,
        backends=suite.backends,
        sections={
            key: Section(title=section.title, about=section.about, columns=section.columns)
            for key, section in suite.sections.items()
        },
        routes=suite.routes,
        cases=tuple(cases.values()),
        headings=suite.headings,
        threads=suite.threads,
        timeout_s=suite.timeout_s,
    )


def _selected(
    suite: SuiteFile, document: Document, config: Config | None, within: tuple[str, ...]
) -> Iterator[Case]:
    """Other suites' cases keep their timing, so that they stay the same rows."""
    section = next(iter(suite.sections))
    for index, selection in enumerate(suite.select):
        if selection.suite in within:
            raise document.error(["select", index], f"{selection.suite} would select from itself")
        cases = [
            case
            for case in load_suite(selection.suite, config, within).cases
            if selection.coverage in ("full", case.coverage)
            and any(map(case.answers_to, selection.cases))
        ]
        if not cases:
            raise document.error(["select", index], f"this selects nothing of {selection.suite}")
        for case in cases:
            listing = case.listing.model_copy(update={"section": section})
            yield replace(case, listing=listing, coverage="quick")


def _of_instances(suite: SuiteFile, config: Config) -> Iterator[Case]:
    """Each section is named after the path that its cases take."""
    unread, found = Workload(op="contract", inputs=()), find_instances(config)
    for strategy, section in suite.sections.items():
        for name, ref in found.items():
            family = name.partition("_")[0]
            labels = Labels(operation=name, dtype="", shape="", layout="", family=family)
            listing = Listing(id=f"{name}/{strategy}", section=strategy, route=None, labels=labels)
            instance = ref.model_copy(update={"strategy": strategy})
            yield Case(listing, unread, section.timing, Route(), "quick", instance)


def _resolve(case: CaseEntry, suite: SuiteFile) -> Case:
    section = case.section or next(iter(suite.sections))
    for kind, name, known in (
        ("operation", case.op, operations()),
        ("section", section, suite.sections),
        ("route", case.route, suite.routes),
    ):
        if name is not None and name not in known:
            hint = files.suggest(name, known) or f"; describe it under `{kind}s`"
            raise ValueError(f"no {kind} is called {name!r}{hint}")
    workload = Workload(
        op=case.op, params=case.params, inputs=case.inputs, tolerance=case.tolerance
    )
    if misuse := operations()[case.op].misuse(workload):
        raise ValueError(misuse)

    first = case.inputs[0]
    labels = Labels(
        operation=case.labels.operation or case.op,
        dtype=first.dtype,
        shape=case.labels.shape or "×".join(map(str, first.shape)) or "scalar",
        layout=first.view or "col_major_contiguous",
        workflow=case.labels.workflow or "single",
        group=case.labels.group or "",
        phase=case.labels.phase or "",
        family=case.labels.family or "",
    )
    listing = Listing(
        id=suite.rename.get(case.id, case.id),
        section=section,
        route=case.route,
        labels=labels,
        ops_per_call=case.ops_per_call,
    )
    route = suite.routes[case.route] if case.route else Route()
    return Case(listing, workload, suite.sections[section].timing, route, case.coverage)
