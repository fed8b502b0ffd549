"""A watch's regressions during one pass: which are new, and what has become of the others."""

import math
from collections.abc import Callable, Mapping, Sequence

from ..bisection.search import SMALL, Change, Culprit
from ..model.comparison import RowName
from ..model.watch import Kind, Regression, RowChange, State, Watch
from .branch import Branch

_ONE_STEP = 2 / 3
"""A small step is told from creep only if it made this share of the change."""
_SAME_CREEP_NIGHTS = 7
"""The rows of one creep do not all show on the same night."""
_GRAVEST_FIRST: tuple[State, ...] = ("open", "accepted", "mended", "dropped")
_LASTING = ("slowdown", "creep")

Open = tuple[Regression, RowChange]


class Regressions:
    def __init__(self, watch: Watch, branch: Branch, head: str, history: set[str]) -> None:
        self._watch, self._branch, self._head, self._history = watch, branch, head, history
        self._by_number = {each.number: each for each in watch.regressions}
        self.subjects: dict[str, str] = {}
        """By commit, of those that may be blamed."""
        self.mended: dict[RowName, str] = {}
        """The reference to which each mended row goes back, so that its creep still adds up."""

    def all(self) -> tuple[Regression, ...]:
        return tuple(self._by_number.values())

    def _open(self, *kinds: str) -> list[Open]:
        found = (
            each
            for each in self.all()
            if each.state == "open" and (each.kind in kinds or not kinds)
        )
        return [
            (each, change) for each in found for change in each.changes if change.state == "open"
        ]

    def _of(self, row: RowName) -> list[RowChange]:
        return [change for each in self.all() for change in each.changes if change.row == row]

    def open_rows(self, *kinds: str) -> set[RowName]:
        return {change.row for _, change in self._open(*kinds)}

    def failures(self) -> dict[RowName, str]:
        """The first row of each open one, with why it failed."""
        return {c.row: each.reason for each, c in self._open("failure") if c == each.changes[0]}

    def mend_failure(self, row: RowName) -> set[RowName]:
        """Returns all the rows that failed with this one."""
        own = [(each, change) for each, change in self._open("failure") if row in each.rows]
        self._close(own, "mended")
        return {change.row for _, change in own}

    def references(self) -> dict[RowName, str]:
        """For a record that has none: those of the rows that are slower already."""
        done = self._watch.done
        slower = self.open_rows("slowdown", "creep", "allocations")
        return dict.fromkeys(slower, done) if done and self._branch.has(done) else {}

    def follow_a_force_push(self, commits: Mapping[str, str]) -> None:
        """Gives blamed commits their new names, if these have their edits or their subjects."""
        rewritten = [each for each in self.all() if each.suspects.keys() - self._history]
        if not rewritten or self._watch.done in self._history:
            return
        by_subject = {subject: commit for commit, subject in commits.items() if subject}
        by_patch = {self._branch.patch_of(commit): commit for commit in by_subject.values()}
        for each in rewritten:
            names = {
                c: c if c in self._history else by_subject.get(s) for c, s in each.suspects.items()
            }
            if each.patch and each.patch in by_patch:
                names[str(each.bad.commit)] = by_patch[each.patch]
            if names[str(each.bad.commit)]:
                suspects = {
                    new: commits.get(new) or each.suspects[old] for old, new in names.items() if new
                }
                where = self._where(self._branch.parent_of(next(iter(suspects))), suspects)
                self._by_number[each.number] = each.model_copy(update=where)

    def _where(self, good: str, suspects: Mapping[str, str]) -> dict[str, object]:
        bad = [*suspects][-1] if suspects else self._head
        ends = {"good": self._branch.source_of(good), "bad": self._branch.source_of(bad)}
        return {
            **ends,
            "suspects": suspects,
            "patch": self._branch.patch_of(bad) if suspects else "",
        }

    def is_a_step(self, row: RowName, culprit: Culprit, whole: Change) -> bool:
        ratio = culprit.change.ratio or 1
        is_most = ratio > (whole.ratio or 1) ** _ONE_STEP and row not in self.open_rows("creep")
        return is_most or not 1 / SMALL <= ratio <= SMALL

    def add(
        self, kind: Kind, row: RowName, whole: Change, reference: str, culprit: Culprit | None
    ) -> None:
        """Records a row's regression, as part of a known one where that is the same."""
        good, suspects, own = culprit or (reference, (), whole)
        place = 1 + max((each.place for each in self._of(row)), default=-1)
        change = RowChange(row=row, since=reference, place=place)
        if kind in _LASTING:
            size = {"ratio": own.ratio, "interval": own.interval, "now": own.ratio}
            change = change.model_copy(update=size)
        elif kind == "allocations":
            change = change.model_copy(update={"allocations": own.over_the_limit})
        if not (known := self._known(kind, row, suspects)):
            facts = {
                "number": len(self._by_number) + 1,
                "kind": kind,
                "found": self._watch.started,
                "night": len(self._watch.judged),
                "changes": (),
                "reason": own.reason if kind == "failure" else "",
            }
            where = self._where(
                good, {commit: self.subjects.get(commit, "") for commit in suspects}
            )
            known = self._by_number[len(self._by_number) + 1] = Regression.model_validate(
                facts | where
            )
        was = next(
            (c for c in known.changes if c.row == row and c.state in ("open", "accepted")), None
        )
        if not was:
            self._put(known, change)
        elif suspects and _size(change) > _size(was) * SMALL**2:  # Its commit was amended.
            self._by_number[known.number] = known.model_copy(
                update={"announced": False, "cause": None}
            )
            self._put(known, change.model_copy(update={"since": was.since, "place": was.place}))

    def _known(self, kind: Kind, row: RowName, suspects: Sequence[str]) -> Regression | None:
        for known in reversed([each for each in self.all() if each.kind == kind]):
            is_its_commit = suspects and suspects[-1] == known.bad.commit
            if is_its_commit and (kind != "failure" or known.state == "open"):
                return known
            states = {each.state for each in known.changes if each.row == row}
            is_recent = len(self._watch.judged) - known.night <= _SAME_CREEP_NIGHTS
            if not (suspects or known.state != "open") and (
                "open" in states or (is_recent and not states)
            ):
                return known
        return None

    def _put(self, regression: Regression, change: RowChange, **fields: object) -> None:
        """Adds or changes one of its rows. A regression is open while any of them is."""
        known = self._by_number[regression.number]
        by_row = {each.row: each for each in known.changes}
        by_row[change.row] = (by_row[change.row] if fields else change).model_copy(update=fields)
        changes = sorted(by_row.values(), key=lambda each: -(each.ratio or 0))
        state = min((each.state for each in changes), key=_GRAVEST_FIRST.index)
        closed_at = None if state == "open" else known.closed_at or self._head
        has_come_back = state == "open" and known.state != "open"
        announced = known.announced and not has_come_back
        update = {
            "changes": tuple(changes),
            "state": state,
            "closed_at": closed_at,
            "announced": announced,
        }
        self._by_number[known.number] = known.model_copy(update=update)

    def look_again(
        self,
        against: Callable[[Mapping[RowName, str]], Mapping[RowName, Change]],
        tonight: Mapping[RowName, Change],
    ) -> None:
        """`against` compares the head with a commit for each row, and `tonight` has each row's
        change since its reference."""
        for regression, change in self._open("failure"):
            now = tonight.get(change.row, Change())
            if now.works or now.verdict in ("removed", "unsupported"):
                self._put(regression, change, state="mended" if now.works else "dropped")
        # A row's open slowdowns are looked at together, unless an accepted one lies between them.
        runs: dict[tuple[bool, int], dict[RowName, list[Open]]] = {}
        for regression, change in sorted(
            self._open(*_LASTING, "allocations"), key=lambda each: each[1].place
        ):
            accepted = sum(
                c.state == "accepted" and c.place < change.place for c in self._of(change.row)
            )
            by_row = runs.setdefault((regression.kind in _LASTING, accepted), {})
            by_row.setdefault(change.row, []).append((regression, change))
        for (of_times, _), by_row in runs.items():
            for row, now in against(
                {row: self._since(*own[0]) for row, own in by_row.items()}
            ).items():
                if now.verdict in ("removed", "unsupported") and not tonight[row].works:
                    self._close(by_row[row], "dropped")
                elif of_times:
                    own = by_row[row]
                    while self._mends_the_first(own, now, tonight[row]) and (own := own[1:]):
                        now = against({row: self._since(*own[0])})[row]
                elif now.is_judged and not (now.over_the_limit or now.doubt):
                    self._close(by_row[row], "mended")
        self.mended = {row: c for row, c in self.mended.items() if row not in self.open_rows()}
        for regression, change in self._open(*_LASTING):
            spent = {
                c.accepted_by
                for r in self.all()
                if r.number != regression.number
                for c in r.changes
            }
            size = (change.now if regression.kind == "creep" else change.ratio) or 1
            offered = tonight[change.row].acceptances.items()
            if key := next(
                (key for key, most in offered if key not in spent and size <= most), None
            ):
                self._put(regression, change, state="accepted", accepted_by=key)

    def _close(self, changes: Sequence[Open], state: State) -> None:
        for each in changes:
            self._put(*each, state=state)

    def _mends_the_first(self, own: Sequence[Open], now: Change, tonight: Change) -> bool:
        """`own` are one row's open slowdowns in their order, and `now` is since the first."""
        first, ratios = own[0][1], [change.ratio or 1 for _, change in own]
        later = (each for each in self._of(first.row) if each.place > own[-1][1].place)
        excused = math.prod(each.ratio or 1 for each in later if each.state in ("open", "accepted"))
        if now.ratio and now.is_judged:
            owed, low, high = (each / excused for each in (now.ratio, *now.interval))
            is_level = now.verdict in ("same", "faster") if excused == 1 else low <= SMALL
        else:  # No bench serves both any more, so only a speedup since then can mend them.
            owed = (first.now or 1) * math.prod(ratios[1:])
            owed = high = owed * ((tonight.verdict == "faster" and tonight.ratio) or 1)
            is_level = owed <= SMALL
        # The verdict `same` allows a few per cent, and a regression may have been no larger.
        if is_level and high < min((change.interval or (1,))[0] for _, change in own):
            self._put(*own[0], state="mended", now=owed)
            if now.verdict == "same" and excused == 1:
                self.mended.setdefault(first.row, self._since(*own[0]))
            return True
        if len(own) > 1:
            # If the row has given back just what one of them took, that one is mended.
            def mismatch(at: int) -> tuple[float, bool]:
                off = abs(math.log(math.prod(ratios) / ratios[at] / owed))
                return max(off, math.log(SMALL)), own[at][0].bad.commit in self._history

            at = min(range(len(own)), key=mismatch)
            if mismatch(at)[0] < math.log(min(SMALL**2, ratios[at] ** 0.5)):
                self._put(*own[at], state="mended", now=1)
                since, own = self._since(*own[0]), [*own[:at], *own[at + 1 :]]
                self._put(*own[0], since=since)
                del ratios[at]
        for each, ratio in zip(own, ratios, strict=True):
            self._put(*each, now=owed * ratio / math.prod(ratios))
        return False

    def _since(self, regression: Regression, change: RowChange) -> str:
        if change.since and self._branch.has(change.since):
            return change.since
        return regression.good.release or str(regression.good.commit)


def _size(change: RowChange) -> float:
    return change.ratio or change.allocations or 0
