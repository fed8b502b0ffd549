"""Suite files. config/README.md describes them."""

import contextlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue, PositiveInt, field_validator

from ..model.base import SUITE_NAME, Record, UserError
from ..model.manifest import Labels, Listing, Route, Section
from ..model.task import Effort, Input, Task, Timing, Workload
from . import files, products
from .config import Coverage, Words, folders
from .files import Document, Location
from .operations import operations


class _Section(Section):
    timing: Timing = Field(default_factory=Timing)


class _Labels(Record):
    operation: str | None = None
    shape: str | None = None
    workflow: str | None = None


class _Case(Workload):
    id: str = Field(min_length=1)
    inputs: tuple[Input, ...] = Field(min_length=1)
    route: str | None = None
    section: str | None = None
    coverage: Coverage = "quick"
    ops_per_call: PositiveInt = 1
    labels: _Labels = Field(default_factory=_Labels)

    @field_validator("params")
    @classmethod
    def _type_params(cls, params: dict[str, JsonValue]) -> JsonValue:
        return _typed(params)


class _SuiteFile(Record):
    title: str | None = None
    about: str = ""
    backends: Words
    sections: dict[str, _Section] = Field(default_factory=dict)
    routes: dict[str, Route] = Field(default_factory=dict)
    cases: tuple[dict[str, Any], ...] = Field(min_length=1)
    rename: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    listing: Listing
    workload: Workload
    timing: Timing
    route: Route
    coverage: Coverage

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


def load_suite(name: str) -> Suite:
    known = suite_files()
    if name not in known:
        raise UserError(f"no suite is called {name!r}{files.suggest(name, known)}")
    return read_suite(name, known[name])


def read_suite(name: str, path: Path) -> Suite:
    document = files.read(path)
    suite = files.validate(_SuiteFile, document.content, [document])
    if not suite.sections:
        suite = suite.model_copy(update={"sections": {"cases": _Section(title="Cases")}})
    cases: dict[str, Case] = {}
    unused = set(suite.rename)
    for index, product in enumerate(suite.cases):
        at: Location = ["cases", index]
        try:
            for content in products.expand(product):
                given = files.validate(_Case, content, [document], at)
                unused.discard(given.id)
                case = _resolve(given, suite)
                if cases.setdefault(case.listing.id, case) is not case:
                    raise ValueError(f"two cases have the id {case.listing.id!r}")
        except ValueError as error:
            raise document.error(at, str(error)) from None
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
    )


def _resolve(case: _Case, suite: _SuiteFile) -> Case:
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


def _typed(value: JsonValue) -> JsonValue:
    """Parameters have no schema to type them, so text that is a JSON number or boolean is one."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            if isinstance(number := json.loads(value, parse_constant=str), int | float):
                return number
    return value
