"""A comparison: its rule, what its job saw, and what its report shows."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from .base import Record
from .explanation import Explanation
from .gate import Gate
from .listing import Listing
from .manifest import Covered, Entry, KnownFailure
from .run import Probes, Row, RowRef, Run

SIDES = ("baseline", "candidate")
NO_SUCH_ID = "it has no such id"
"""The reason of a side whose bench lacks the row."""


class Rule(Record):
    """How pairs of processes are spent and judged. It is stored, so that verdicts never move."""

    batch_ns: int = 100_000
    """Short, so most batches miss the timer's interrupt, and adjacent ones see the same load."""
    warmups: int = 1
    """The batches that a side runs before its turns in a pair."""
    side_ns: int = 40_000_000
    turns: tuple[int, int] = (5, 16)
    """A side takes as many turns in a pair as fill `side_ns`, within these bounds."""
    quiet_turns: int = 6
    """On a quiet core a side stops after this many turns: processes then vary more than turns."""
    screen_pairs: int = 6
    looks: tuple[int, ...] = (2, 4, 6, 10, 16, 24, 36, 48)
    """A suspect row is tested when its count of fresh pairs reaches each of these."""
    look_weights: tuple[int, ...] = (0, 0, 1, 1, 1, 2, 8, 16)
    """How the false alarms are shared among the looks. A small change shows only in a late one,
    and one with no share can only clear a row."""
    false_alarms: float = 0.01
    """The share of unchanged comparisons that may have a false verdict, in each direction."""
    margin: float = 2
    """The tests divide `false_alarms` by this, because real times are not normally distributed."""
    trim: float = 0.15
    """The share of pairs that is left out at each end. Now and then a whole process is slow."""
    least_change: float = 0.015
    sought_change: float = 0.03
    """A suspect stays open until a change of this size is ruled out."""
    sought_slowdown: float | None = 0.02
    sought_level: float = 0.96
    """A suspect also stays open until its interval at this level lies below `sought_slowdown`."""
    same_within: float = 0.05
    edition: int = 3
    """From 2, a threshold is only for slowdowns, and a bench that changed can be `slower`.
    From 3, the screen's pairs help to clear a suspect."""
    tail_gap: float = 0.03
    """If a row's long and short batches disagree by more than this, the long ones decide it."""

    @property
    def most_pairs(self) -> int:
        return self.screen_pairs + self.looks[-1]


class Steady(Record):
    """How a bench with state is timed, so that it is as typical as in a long run."""

    skip: NonNegativeInt = 0
    """The calls that a process makes first."""
    window: NonNegativeInt = 0
    """If its calls never settle to one time, how many of them make a cycle. Their mean counts."""
    looked: NonNegativeInt = 0
    """The calls that showed this."""


class BenchChange(Record):
    """How a repository's own benchmark differs between the two sides, and how it was timed."""

    presence: Literal["both", "added", "removed"] = "both"
    """Which sides' own sources have its id."""
    source: Literal["same", "candidate", "baseline", "changed"] = "same"
    """Where the benches differ, whose ran on both sides, or else that each side ran its own."""
    error: str = ""
    """Why the candidate's could not."""
    unclear: tuple[str, ...] = ()
    """Files that differ, and that may be the bench's inputs or the library's own data."""
    shared_unclear: bool = False
    """Whether both sides had one version of those. Such an id has a row of each kind."""
    steady: tuple[Steady, Steady] = (Steady(), Steady())


Span = tuple[NonNegativeInt, NonNegativeInt]
"""The least and the most."""


class Memory(Record):
    """What one call asked of the allocator, over some calls that were each counted alone."""

    calls: PositiveInt
    count: Span
    bytes: Span
    peak_bytes: Span
    mean_count: tuple[float, float] | None = None
    """The lesser and the greater mean of two long runs of calls."""

    @property
    def spans(self) -> tuple[Span, Span, Span]:
        return self.count, self.bytes, self.peak_bytes


class PairedRow(Record):
    """One question put to both sides. Their nth rounds ran in the nth pair of processes."""

    asked: tuple[str, ...]
    """The ids under which the plan asked for it."""
    rows: tuple[Row, Row]
    runs: tuple[int, int]
    """Each side's place in the paired run's `runs`."""
    firsts: tuple[int, ...] = ()
    """By pair, the side whose batch came first. After it they alternate."""
    layouts: tuple[tuple[int | None, int | None], ...] = ()
    """By pair, the seeds of the two workers' link orders."""
    suite: str = ""
    """For a bench, its PACKAGE/TARGET."""
    bench: BenchChange | None = None
    planted: float = 0
    """In a calibration, about how much more work the candidate's batches were given."""
    rare: bool = False
    """Whether that work came seldom, and not in every batch."""
    unpaired: bool = False
    """In a calibration, whether all of the baseline was timed and then all of the candidate."""
    probes_ns: tuple[Probes, ...] = ()
    """By pair, the probe's times before and after the pair's first turns."""
    threshold: float = 0
    """The smallest slowdown that matters, if one was declared."""
    memory: tuple[Memory | None, Memory | None] = (None, None)
    alone: bool = False
    """Whether its processes took turns at being alive, since it failed beside the other side."""


class PairedRun(Record):
    format: Literal[1, 2]
    timestamp: str
    seconds: float
    rule: Rule
    runs: tuple[Run, ...]
    crates: dict[str, tuple[str | None, str | None]] = Field(default_factory=dict)
    """The crates whose locked versions differ between the sides."""
    out_of_time: bool = False
    counted: bool = False
    """Whether its Rust workers were asked to count their allocations."""
    notes: tuple[str, ...] = ()
    looked_s: float = 0
    """How long each id of a bench ran on each side, to show whether it has state."""


class Question(Record):
    """One line of a comparison's report."""

    suite: str
    case: Listing
    backends: tuple[str, str]
    threads: int
    asked: str
    reference: RowRef | None = None


class RowName(Record):
    """What a row is known by in any comparison of the same cases."""

    suite: str
    case: str
    backend: str
    threads: int | None
    """None for a bench, which chooses its own."""


class ComparisonSpec(Record):
    path: str
    profile: str
    sides: tuple[str, str]
    suites: tuple[str, ...]
    questions: tuple[Question, ...]
    reference: str | None = None
    trial: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    known_failures: tuple[KnownFailure, ...] = ()
    covered: tuple[Covered, ...] = ()
    gate: Gate = Field(default_factory=Gate)


class ComparisonManifest(Record):
    format: Literal[1]
    spec: ComparisonSpec = Field(alias="outline")
    run: str
    explanations: tuple[Explanation, ...] = ()

    def runs(self) -> list[str]:
        return sorted({self.run, *(q.reference.run for q in self.spec.questions if q.reference)})


class Confirmation(Record):
    """The manifest of a profile's gaps: the run that measured the top ones again, if any did."""

    format: Literal[1] = 1
    run: str | None = None
    profiles: tuple[Explanation, ...] = ()


class CalibrationManifest(Record):
    """It is never published, since a calibration's report is only a page."""

    spec: ComparisonSpec
    runs: tuple[str, ...]


@dataclass(frozen=True)
class PairedEntry:
    """A question with its stored answer."""

    question: Question
    row: PairedRow
    sides: tuple[Entry, Entry]
    reference: Entry | None

    @property
    def threads(self) -> int | None:
        """None for a bench, which chooses its own."""
        return None if self.row.bench else self.question.threads

    @property
    def name(self) -> RowName:
        question = self.question
        case, backend = question.case.id, question.backends[1]
        return RowName(suite=question.suite, case=case, backend=backend, threads=self.threads)

    def describe(self) -> str:
        question = self.question
        place = question.suite if self.row.bench else f"{question.backends[1]}, t{question.threads}"
        return f"{question.case.id} ({place})"


@dataclass(frozen=True)
class Comparison:
    spec: ComparisonSpec
    run_name: str
    run: PairedRun
    entries: list[PairedEntry]
    explanations: tuple[Explanation, ...] = ()

    @property
    def rows(self) -> list[list[Entry]]:
        """Each has the baseline, the candidate and any reference."""
        return [[*filter(None, (*each.sides, each.reference))] for each in self.entries]

    @property
    def sides(self) -> list[Entry]:
        return [side for row in self.rows for side in row]
