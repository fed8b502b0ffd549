"""What the plan tells each job, and what the job leaves under work/ for the next.

Snakemake deletes a job's outputs before it runs. The things themselves are therefore kept
in the cache and the store, and the outputs are receipts that point at them.
"""

from pathlib import Path
from typing import Literal

from pydantic import Field

from ..model.base import Record
from ..model.manifest import Outline
from ..model.run import Build, Host, RowRef
from ..model.task import Lane, Task
from ..provision.environments import Environment
from ..provision.public import Download
from ..provision.recipe import Recipe


class Trouble(Record):
    """A set-up or build that fails still finishes its job, so that the report can say so."""

    status: Literal["failed", "unavailable"]
    reason: str


class SetupOrder(Record):
    wanted: Environment | Download = Field(discriminator="kind")


class SetupReceipt(Record):
    trouble: Trouble | None = None


class BuildOrder(Record):
    recipe: Recipe
    setups: tuple[Path, ...]


class BuildReceipt(Record):
    build: Build
    worker: Path
    trouble: Trouble | None = None


class MeasureOrder(Record):
    profile: str
    suite: str
    backend: str
    host: Host
    lane: Lane
    tasks: tuple[Task, ...]
    command: tuple[str, ...]
    shown_command: tuple[str, ...]
    environment: str | None
    build: Path | None
    setup: Path | None
    download: Path | None
    env: dict[str, str]
    timeout_s: float
    fresh_since: str | None


class MeasureReceipt(Record):
    rows: dict[str, RowRef]
    """By the id of the key that was asked for."""
    seals: dict[str, str | None]
    settled: bool


class LaneOrder(Record):
    backend: str
    threads: int
    receipt: Path
    keys: dict[str, str]
    """By case id."""


class AggregateOrder(Record):
    outline: Outline
    lanes: tuple[LaneOrder, ...]


REPORT_SUFFIXES = (".json", ".csv", ".svg", ".md")
"""In the order of writing: the page comes last, so that what it links to is there."""


def trouble_of(setup: Path | None) -> Trouble | None:
    return SetupReceipt.model_validate_json(setup.read_bytes()).trouble if setup else None


def order_path(output: Path) -> Path:
    return output.with_suffix(".order")


def log_path(output: Path) -> Path:
    return output.with_suffix(".log")
