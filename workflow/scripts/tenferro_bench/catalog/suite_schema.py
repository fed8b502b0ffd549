"""What a suite file may say. config/README.md describes it."""

import contextlib
import json
from typing import Any

from pydantic import Field, JsonValue, PositiveInt, field_validator

from ..model.base import Record
from ..model.listing import Route
from ..model.manifest import Section
from ..model.task import Input, Timing, Workload
from .config import TIMEOUT_S, Coverage, Issue, Names, Seconds, Threads, Words
from .files import CommaList
from .limits import MOST_BATCH_NS, MOST_CALLS
from .spelling import Word


class SectionEntry(Section):
    timing: Timing = Field(default_factory=Timing)

    @field_validator("timing")
    @classmethod
    def _can_end(cls, timing: Timing) -> Timing:
        if (
            max(timing.batch_ns, timing.tail_ns or 0) > MOST_BATCH_NS
            or timing.min_calls > MOST_CALLS
        ):
            raise ValueError(f"a batch's limits are {MOST_BATCH_NS:,} ns and {MOST_CALLS:,} calls")
        return timing


class _Labels(Record):
    operation: str | None = None
    dtype: str | None = None
    shape: str | None = None
    workflow: str | None = None
    group: str | None = None
    phase: str | None = None
    family: str | None = None


class CaseEntry(Workload):
    id: str = Field(min_length=1)
    op: Word
    inputs: tuple[Input, ...] = Field(min_length=1)
    tree: str | None = None
    route: str | None = None
    section: str | None = None
    coverage: Coverage = "quick"
    ops_per_call: PositiveInt = 1
    labels: _Labels = Field(default_factory=_Labels)
    backends: Names | None = None
    threads: PositiveInt | None = None
    issues: CommaList[Issue] = ()
    intent: str = ""
    arm: str = ""
    reference_for: str | None = None

    @field_validator("params")
    @classmethod
    def _type_params(cls, params: dict[str, JsonValue]) -> JsonValue:
        return _typed(params)


class _Selection(Record):
    suite: Word
    cases: Words = ("*",)
    coverage: Coverage = "quick"


class SuiteFile(Record):
    title: str | None = None
    about: str = ""
    backends: Names
    sections: dict[str, SectionEntry] = Field(default_factory=dict)
    routes: dict[str, Route] = Field(default_factory=dict)
    headings: dict[Word, str] = Field(default_factory=dict)
    threads: Threads | None = None
    timeout_s: Seconds = TIMEOUT_S
    cases: tuple[dict[str, Any], ...] = ()
    select: tuple[_Selection, ...] = ()
    problems: tuple[str, ...] = ()
    allocating: CommaList[Word] = ()
    instances: bool = False
    patterns: bool = False
    issues: dict[Issue, Words] = Field(default_factory=dict)
    rename: dict[str, str] = Field(default_factory=dict)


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
