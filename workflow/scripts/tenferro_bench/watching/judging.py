"""Judges one head against each row's reference. docs/watching.md has the rules.

A reference moves only past changes that are on the record, so a night that is lost, or a branch
that is rewritten, loses nothing: the next head is judged against the same commits.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile

from ..bisection.comparer import Comparer
from ..bisection.search import (
    SMALL,
    Aspect,
    Change,
    Culprit,
    blame_around_reverts,
    is_a_revert,
    left_over,
    narrow,
)
from ..model.comparison import RowName, Rule
from ..model.text import grouped
from ..model.watch import Reference, Unjudged, Watch
from .branch import Branch
from .regressions import Regressions

_MOST_REFERENCES = 2
_NOT_RISEN = 1 + Rule().least_change


class Judging:
    def __init__(self, branch: Branch, comparer: Comparer, watch: Watch, head: str) -> None:
        self._branch, self._comparer, self._watch, self._head = branch, comparer, watch, head
        self._history = branch.ancestors(head)
        earlier = [each for each in watch.judged if each != head]
        self._last = self._present(earlier[-1] if earlier else branch.parent_of(head))
        self._recent = branch.between(self._last, head)
        """The commits since the last head, after the one where the two part."""
        self._regressions = Regressions(watch, branch, head, self._history)
        self._references = {row: each.commit for each in watch.references for row in each.rows}
        self._benches = {
            row: each.bench for each in watch.references for row in each.rows if each.bench
        }
        self._not_judged = {
            row: (each.reason, True)
            for each in watch.not_judged
            for row in each.rows
            if each.is_lost and head == watch.done
        }
        self._mended_at: dict[RowName, str] = {}
        self._note = watch.note
        self.main = self._choose_the_main_reference()
        """All rows are compared with this one, which also finds the new rows."""

    def _choose_the_main_reference(self) -> str:
        watch = self._watch
        if not self._references or watch.anchor != self._branch.anchor:
            self._references, self._note = self._regressions.references(), ""
            first = None if self._branch.anchor else next(iter(watch.judged), watch.first)
            return self._present(first or self._branch.first_reference(self._head))
        self._references = {
            row: self._present(commit, row) for row, commit in self._references.items()
        }
        others = Counter(each for each in self._references.values() if each != self._head)
        return others.most_common(1)[0][0] if others else self._last

    def _present(self, commit: str, row: RowName | None = None) -> str:
        """The commit or, if a force-push has taken its files, the last one judged before it."""
        if self._branch.has(commit):
            return commit
        earlier = takewhile(lambda each: each != commit, self._watch.judged)
        kept = [each for each in earlier if each in self._history]
        if row:
            self._not_judged[row] = f"its reference, {commit[:12]}, is gone", True
        return kept[-1] if kept else self._branch.first_reference(self._head)

    def run(self) -> Watch:
        """Returns the record as it then is. Raises Stop if this host cannot go on."""
        everything = self._comparer.changes(self.main, self._head)
        self._listed = {row: each for row, each in everything.items() if each.is_listed}
        for row in self._references.keys() - self._listed.keys():
            self._benches.setdefault(row, self._last)
        self._benches = {
            r: self._present(c) for r, c in self._benches.items() if r not in self._listed
        }
        self._references = dict.fromkeys(self._listed, self.main) | self._references

        self._regressions.follow_a_force_push(self._recent)
        changes = self._against(self._references)
        self._account_for_failures(changes)
        for (reference, bench), rows in self._grouped(self._references).items():
            self._account(reference, bench or self._head, {row: changes[row] for row in rows})
        self._regressions.look_again(self._against, changes)
        self._references |= self._regressions.mended
        self._keep_references_few(changes)
        return self._record(changes)

    def _grouped(
        self, commits: Mapping[RowName, str]
    ) -> dict[tuple[str, str | None], list[RowName]]:
        return grouped(commits, lambda row: (commits[row], self._benches.get(row)))

    def _against(self, commits: Mapping[RowName, str]) -> dict[RowName, Change]:
        """Each row's change from its commit to the head."""
        found: dict[RowName, Change] = {}
        for (commit, bench), rows in self._grouped(commits).items():
            if not self._branch.has(commit):
                found |= dict.fromkeys(rows, Change(verdict="changed"))
            elif commit == self.main and not bench:
                found |= {row: self._listed.get(row, Change()) for row in rows}
            else:
                found |= self._comparer.changes(commit, self._head, rows, bench)
        return found

    def _account_for_failures(self, changes: Mapping[RowName, Change]) -> None:
        for row, reason in self._regressions.failures().items():
            if (now := changes.get(row)) and now.newly_fails and now.reason != reason:
                self._look_for_a_mend(row, reason)
        known = self._regressions.open_rows("failure")
        failing = [row for row, each in changes.items() if each.newly_fails and row not in known]
        # A bench that does not build may have listed no id to ask for.
        rows = [row for row in failing if row.threads]
        found = {
            r: self._blame(
                self._mended_at.get(r, self._references[r]), r, rows, self._head, "failure"
            )
            for r in failing
        }
        for row in sorted(failing, key=lambda row: not found[row]):
            culprit = next(iter(found[row]), None)
            self._regressions.add("failure", row, changes[row], self._references[row], culprit)

    def _look_for_a_mend(self, row: RowName, reason: str) -> None:
        """It fails in another way now, so it may have been mended and then broken again."""
        if len(commits := list(self._recent)) < 3:
            return
        compare = self._comparer.step_of(row, [row] if row.threads else [], self._head)
        at_commit = partial(compare, self._references[row])
        at = narrow(range(1, len(commits)), lambda at: at_commit(commits[at]).reason != reason)[0]
        if at_commit(commits[at]).works:
            self._mended_at |= dict.fromkeys(self._regressions.mend_failure(row), commits[at])

    def _account(self, reference: str, bench: str, changes: Mapping[RowName, Change]) -> None:
        """Records what became of these rows since their reference, and moves it past that."""
        known = self._regressions.open_rows("failure")
        has_a_revert = any(map(is_a_revert, [*self._recent.values()][1:]))
        undone = self._regressions.open_rows("slowdown") if has_a_revert else set()
        suspects = [
            row
            for row, each in changes.items()
            if each.verdict == "slower"
            or each.over_the_limit
            or (row in undone and each.is_judged)
            or (each.works and not each.is_judged)
        ]
        for row, change in changes.items():
            if change.doubt:
                self._not_judged.setdefault(row, (change.doubt, False))
            if change.is_unfinished:
                continue
            if row in suspects:
                self._account_for(row, change, reference, suspects, bench)
            elif change.verdict == "faster":
                self._references[row] = self._head
            elif change.verdict == "failed" and row not in known:
                self._not_judged[row] = change.reason, False
            elif change.verdict == "removed" and row in self._listed:
                self._not_judged[row] = change.reason or "it could not be compared", False
            elif change.verdict == "removed":
                self._not_judged[row] = "the branch has lost it, and its bench no longer runs", True

    def _account_for(
        self, row: RowName, change: Change, reference: str, rows: Sequence[RowName], bench: str
    ) -> None:
        add, is_accounted = partial(self._regressions.add, row=row, reference=reference), True
        if change.over_the_limit:
            found = self._blame(reference, row, rows, bench, "allocations")
            for each in found or (None,):
                add("allocations", whole=change, culprit=each)
        if change.verdict == "slower" or not (change.is_judged and change.over_the_limit):
            culprits = self._blame(reference, row, rows, bench, "time", change)
            reverted = self._reverted(culprits)
            culprits = [each for each in culprits if self._regressions.is_a_step(row, each, change)]
            slower = [
                each
                for each in culprits
                if each.change.verdict == "slower" and each not in reverted
            ]
            for culprit in slower:
                since = reference if culprit is slower[0] else culprit.before
                add("slowdown", whole=change, culprit=culprit, reference=since)
            is_accounted = bool(slower) or change.verdict not in ("same", "inconclusive")
            rest = left_over(change, culprits) if slower else change
            if change.is_judged and rest and rest.verdict == "slower":
                # With no commit to confirm it, it is measured again to rule out a false alarm.
                again = self._comparer.changes(reference, self._head, rows, bench)[row]
                if is_accounted := again.verdict == "slower":
                    add("creep", whole=rest, culprit=None)
                elif again.verdict not in ("same", "faster"):
                    self._not_judged[row] = "it was slower once, and then had no verdict", False
        was_judged = any(row in each.rows for each in self._watch.references)
        if (
            change.bench_changed
            or change.verdict == "failed"
            or (change.verdict == "added" and was_judged)
        ):
            why = change.reason or "no bench serves both"
            self._not_judged[row] = f"it cannot be compared with {reference[:12]}: {why}", True
            if not self._watch.judged:
                self._note = f"Some rows were not judged from {reference[:12]} to the first head"
        if is_accounted or change.over_the_limit:
            self._references[row] = self._head

    def _reverted(self, culprits: Sequence[Culprit]) -> list[Culprit]:
        """Those that a later one names in its subject, as it takes their whole change back."""
        found: list[Culprit] = []

        def subject(culprit: Culprit) -> str:
            return self._regressions.subjects.get(culprit.commits[-1], "")

        for at, revert in enumerate(culprits):
            named = [
                each
                for each in culprits[:at]
                if each not in found and subject(each) and subject(each) in subject(revert)
            ]
            if named and is_a_revert(subject(revert)) and revert.change.verdict == "faster":
                meant = max(named, key=lambda each: len(subject(each)))
                if meant.change.interval[0] * revert.change.interval[0] <= SMALL:
                    found.append(meant)
        return found

    def _blame(
        self,
        reference: str,
        row: RowName,
        rows: Sequence[RowName],
        bench: str,
        aspect: Aspect,
        whole: Change | None = None,
    ) -> list[Culprit]:
        """It looks among the commits since the last head first, since they are few and likely."""
        compare = self._comparer.step_of(row, rows, bench)
        recent = self._recent
        commits = self._branch.between(reference, self._head) or recent
        self._regressions.subjects |= {c: s for c, s in (recent | commits).items() if s}
        start = next(iter(recent), None)
        lacking = (each.rows for each in self._watch.not_judged)
        is_behind = aspect == "time" and row in self._regressions.open_rows("failure").union(
            *lacking
        )
        cut = list(commits).index(start) if start in commits and not is_behind else 0
        found = blame_around_reverts(dict([*commits.items()][cut:]), compare, aspect)
        if whole and not whole.is_judged:  # What came before the last head was judged then.
            return found
        if found and not (whole and left_over(whole, found)):
            return found
        return blame_around_reverts(dict([*commits.items()][: cut + 1]), compare, aspect) + found

    def _keep_references_few(self, changes: Mapping[RowName, Change]) -> None:
        """Each costs a comparison per night. A row that has not risen at all can join the head."""
        if len(groups := self._grouped(self._references)) <= _MOST_REFERENCES:
            return
        same = (row for row, each in changes.items() if each.verdict == "same")
        free = {row for row in same if changes[row].interval[0] <= _NOT_RISEN}
        free -= self._regressions.mended.keys()
        older = (rows for (commit, _), rows in groups.items() if commit != self._head)
        kept = max(older, key=lambda rows: (not free.issuperset(rows), len(rows)), default=[])
        self._references |= dict.fromkeys(free.difference(kept), self._head)

    def _record(self, changes: Mapping[RowName, Change]) -> Watch:
        followed = self._listed.keys() | self._regressions.open_rows()
        # A row that the branch has lost is followed until a head could be judged without it.
        followed |= {row for row, each in changes.items() if each.is_unfinished or each.newly_fails}
        references = self._grouped({r: c for r, c in self._references.items() if r in followed})
        doubts = grouped(self._not_judged, self._not_judged.__getitem__)
        verdicts = [changes[row].verdict for row in self._listed]
        judged = [each for each in self._watch.judged if each != self._head]
        built = any(each.works for each in changes.values())
        facts = {
            "references": tuple(
                Reference(commit=commit, rows=tuple(rows), bench=bench)
                for (commit, bench), rows in references.items()
            ),
            "regressions": self._regressions.all(),
            "not_judged": tuple(
                Unjudged(reason=reason, rows=tuple(rows), is_lost=is_lost)
                for (reason, is_lost), rows in doubts.items()
            ),
            "rows": len(verdicts) - verdicts.count("unsupported"),
            "inconclusive": verdicts.count("inconclusive"),
            "judged": (*judged, self._head) if built else tuple(judged),
            "anchor": self._branch.anchor,
            "note": self._note,
            "done": self._head,
        }
        return self._watch.model_copy(update=facts)
