"""What `watch` remembers of a branch from one pass to the next."""

from typing import Literal

from .base import Record
from .comparison import RowName
from .run import Source

Kind = Literal["slowdown", "creep", "failure", "allocations"]
State = Literal["open", "mended", "accepted", "dropped"]


class RowChange(Record):
    row: RowName
    ratio: float | None = None
    """None unless it became slower."""
    interval: tuple[float, float] | None = None
    now: float | None = None
    """Its ratio at the last commit that was judged, against the same baseline."""
    allocations: float | None = None
    """Those that it adds per call, if they breach the limit."""
    since: str | None = None
    """The commit that it is judged against, if that is not its regression's `good`."""
    place: int = 0
    """How many regressions its row had had before."""
    state: State = "open"
    accepted_by: str | None = None
    """The key of the acceptance, which is then spent."""


class Cause(Record):
    functions: tuple[tuple[str, str, str], ...] = ()
    """Each one's name, its change per call, and its source line."""
    sentences: tuple[str, ...] = ()


class Regression(Record):
    """The rows that one commit made slower or broke, or that crept up over many."""

    number: int
    kind: Kind
    found: str
    night: int
    """How many commits had been judged by then."""
    good: Source
    bad: Source
    suspects: dict[str, str]
    """By commit, its subject. There are several if some could not be judged."""
    patch: str = ""
    """git's id of the last suspect's edits, which finds it again after a force-push."""
    changes: tuple[RowChange, ...]
    """The largest first."""
    reason: str = ""
    """Why its rows fail, or why it was dropped."""
    cause: Cause | None = None
    announced: bool = False
    state: State = "open"
    closed_at: str | None = None
    """The commit at which it was no longer open."""

    @property
    def rows(self) -> set[RowName]:
        return {change.row for change in self.changes}


class Reference(Record):
    """A commit, and the rows whose changes up to it are all accounted for."""

    commit: str
    rows: tuple[RowName, ...]
    bench: str | None = None
    """The last head that had these rows, if the branch has lost them."""


class Unjudged(Record):
    reason: str
    rows: tuple[RowName, ...]
    is_lost: bool
    """Whether another pass over the same head cannot get the evidence either."""


class Watch(Record):
    format: Literal[1]
    subject: str
    """The branch and the cases, in words."""
    features: tuple[str, ...] = ()
    default_features: bool = True
    started: str
    """When the last pass began."""
    problem: str = ""
    """Why that pass did not finish."""
    last_good: str | None = None
    """When the last pass that finished began."""
    judged: tuple[str, ...] = ()
    """The commits that were compared and could be built, oldest first."""
    done: str | None = None
    """The last head that needs no more work."""
    done_at: str | None = None
    """When the pass that finished with it began."""
    unfinished: str | None = None
    """The head that a pass left unfinished. The next pass finishes it first."""
    comparison: str | None = None
    """The page of the last comparison of all rows."""
    anchor: str | None = None
    """As it was given."""
    first: str | None = None
    """The first reference, until a head has been judged against it."""
    gate: str = ""
    """The fingerprint of the gate under which `done` was judged."""
    references: tuple[Reference, ...] = ()
    not_judged: tuple[Unjudged, ...] = ()
    rows: int = 0
    inconclusive: int = 0
    note: str = ""
    """Why the anchor could not be compared."""
    on_the_site: bool = False
    regressions: tuple[Regression, ...] = ()

    @property
    def open(self) -> list[Regression]:
        return [each for each in self.regressions if each.state == "open"]
