"""Judges one head: finds its new regressions, and looks again at the known ones."""

import math
from collections.abc import Sequence

from .. import console
from ..analysis.findings import Finding
from ..bisection.search import same_row, suspects_of
from ..model.base import Stop, UserError
from ..model.comparison import RowName, Rule
from ..model.places import write_atomically
from ..model.public import public_text
from ..model.reports import Report
from ..model.run import Source
from ..model.text import one_line
from ..model.watch import Cause, Regression, RowChange
from .branch import Branch
from .record import WatchRecord

_SMALL = 1 + Rule().same_within
"""A row that is known to be slower must add more than this to be reported again."""
_ONE_STEP = 2 / 3
"""Against the anchor, a change is creep unless one commit made this share of it."""
_SAME_CREEP_NIGHTS = 7
"""The rows of one creep do not all show on the same night."""
_SPARE_STEPS = 4
"""How many more steps a search may take, to get past commits that cannot be judged.

There is a limit because gradual creep has many such commits, and each costs a build.
"""
_MOST_FUNCTIONS = 5


class Judging:
    def __init__(self, branch: Branch, record: WatchRecord, head: str) -> None:
        self._branch, self._record, self._head = branch, record, head
        self._history = branch.ancestors(head)
        # A force-push may have removed commits that were judged before.
        earlier = self._history - {head}
        self._judged = [commit for commit in record.watch.judged if commit in earlier]

    def run(self) -> None:
        branch, record, head = self._branch, self._record, self._head
        base = self._judged[-1] if self._judged else branch.parent_of(head)
        console.say(f"Comparing {head[:12]} with {base[:12]}")
        view = branch.compare(base, head)
        if Report.at(view.spec.path).trial:
            record.keep_private()
        record.update(comparison=view.spec.path)
        findings = view.conclusion.findings
        built = any(each.entry.sides[1].run.worker for each in findings)
        if not (built or view.conclusion.newly_failing):
            raise Stop(f"no row could be timed: {findings[0].reason}")

        self._look_at_failures(base, findings, view.conclusion.newly_failing)
        if not built:
            return
        creeping = {row for each in self._open("creep") for row in each.rows}
        slower = _unaccepted(view.conclusion.of("slower"))
        self._find_commits(
            base, [f for f in slower if f.ratio > _SMALL or f.entry.name not in creeping]
        )
        if self._judged:
            first = self._judged[0]
        elif view.conclusion.tested:
            first = base
        else:
            first = head
        anchor = branch.anchor_of(head) or first
        since_anchor = self._compare_with(anchor) if anchor not in (base, head) else []
        for each in self._open("slowdown", "creep"):
            self._look_again(each, base)
        self._find_creep(anchor, since_anchor)
        for each in self._open("slowdown", "creep"):
            if not each.cause:
                self._explain(each)
        record.update(judged=(*self._judged, head))

    def _open(self, *kinds: str) -> list[Regression]:
        return [each for each in self._record.watch.open if each.kind in kinds]

    def _look_at_failures(
        self, base: str, findings: Sequence[Finding], new: Sequence[Finding]
    ) -> None:
        failing = {
            each.entry.name for each in findings if each.entry.sides[1].row.status == "failed"
        }
        for each in self._open("failure"):
            if failing.isdisjoint(each.rows):
                self._record.put(each, state="mended", closed_at=self._head)
        known = {row for each in self._open("failure") for row in each.rows}
        if new := [each for each in new if each.entry.name not in known]:
            # A bench that does not build may have listed no id to ask for.
            rows = [new[0].entry.name] if new[0].entry.threads else []
            self._add("failure", new, self._suspects(base, new[0], rows), reason=new[0].reason)

    def _suspects(self, good: str, sought: Finding, rows: Sequence[RowName]) -> dict[str, str]:
        """Every row's search compares the same `rows`, so the searches share their steps."""
        subjects, tried = self._branch.between(good, self._head), set[str]()
        most_steps = math.log2(len(subjects) or 1) + _SPARE_STEPS

        def judge(commit: str) -> Sequence[Finding]:
            tried.add(commit)
            if len(tried) > most_steps:
                return []
            try:
                return self._branch.compare(good, commit, rows).conclusion.findings
            except UserError:  # It lacks the bench, say.
                return []

        return {commit: subjects[commit] for commit in suspects_of(sought, list(subjects), judge)}

    def _find_commits(
        self, good: str, slower: Sequence[Finding], *, gradual: bool = False
    ) -> list[Finding]:
        """Records a slowdown per commit that slowed some rows, and returns the remaining rows.

        Each such commit is compared with its parent first, to rule out a false alarm.
        """
        rows, left = [each.entry.name for each in slower], []
        groups: dict[tuple[tuple[str, str], ...], list[Finding]] = {}
        for finding in slower:
            suspects = self._suspects(good, finding, rows)
            wider = (key for key in groups if key and suspects.keys() >= dict(key).keys())
            groups.setdefault(next(wider, tuple(suspects.items())), []).append(finding)
        for key, own in groups.items():
            commits = [commit for commit, _ in key]
            if not commits or (gradual and len(commits) > 1):
                left += own
                continue
            before, names = self._branch.parent_of(commits[0]), [f.entry.name for f in own]
            steps = _unaccepted(
                self._branch.compare(before, commits[-1], names).conclusion.of("slower")
            )
            confirmed = [
                step
                for step in steps
                if (whole := same_row(own, step))
                and (not gradual or step.ratio > whole.ratio**_ONE_STEP)
            ]
            left += [each for each in own if not same_row(confirmed, each)]
            if confirmed:
                self._add("slowdown", confirmed, dict(key))
        return left

    def _compare_with(self, anchor: str) -> list[Finding]:
        console.say(f"Comparing {self._head[:12]} with the anchor, {anchor[:12]}")
        try:
            conclusion = self._branch.compare(anchor, self._head).conclusion
            problem = "" if conclusion.tested else conclusion.findings[0].reason
        except UserError as error:
            problem = public_text(str(error))
        note = f"Creep is not looked for, since the anchor {anchor[:12]} has no times: {problem}"
        self._record.update(note=problem and note)
        return [] if problem else _unaccepted(conclusion.of("slower"))

    def _find_creep(self, anchor: str, slower: Sequence[Finding]) -> None:
        unknown, beyond = [], []
        for finding in slower:
            known = [r for r in self._open("slowdown", "creep") if finding.entry.name in r.rows]
            if not known:
                unknown.append(finding)
            elif all(each.kind == "slowdown" for each in known) and _exceeds(finding, known):
                beyond.append(finding)
        if left := self._find_commits(anchor, unknown, gradual=True) + beyond:
            again = self._branch.compare(anchor, self._head, [f.entry.name for f in left])
            if confirmed := [f for f in again.conclusion.of("slower") if same_row(left, f)]:
                self._add("creep", confirmed, {})

    def _add(
        self, kind: str, findings: Sequence[Finding], suspects: dict[str, str], reason: str = ""
    ) -> None:
        """Records a new regression, or updates the known one that these findings belong to."""
        watch, changes = self._record.watch, tuple(map(_change_of, findings))
        good, bad = (side.run.build.source for side in findings[0].entry.sides if side.run.build)
        if kind == "failure" and suspects:
            ends = self._branch.parent_of(next(iter(suspects))), list(suspects)[-1]
            good, bad = (Source(origin=bad.origin, commit=commit) for commit in ends)
        for known in self._open(kind):
            rebased = not self._history.issuperset(known.suspects)
            if rebased and not known.rows.isdisjoint(change.row for change in changes):
                self._record.put(known, good=good, bad=bad, suspects=suspects, changes=changes)
                return
            recent = len(watch.judged) - known.night <= _SAME_CREEP_NIGHTS
            if known.suspects.keys() & suspects.keys() or (kind == "creep" and recent):
                more = tuple(change for change in changes if change.row not in known.rows)
                self._record.put(known, changes=known.changes + more)
                return
        facts = {
            "number": len(watch.regressions) + 1,
            "kind": kind,
            "found": watch.started,
            "night": len(watch.judged),
            "good": good,
            "bad": bad,
            "suspects": suspects,
            "changes": changes,
            "reason": reason,
        }
        self._record.put(Regression.model_validate(facts))

    def _look_again(self, known: Regression, base: str) -> None:
        good = known.good.release or str(known.good.commit)
        if not (known.good.release or good in self._history):
            good = base
        if known.bad.commit == self._head:
            return
        try:
            found = {f.entry.name: f for f in self._branch.findings(good, self._head, known.rows)}
        except UserError as error:  # Its cases are gone.
            reason = public_text(str(error))
            self._record.put(known, state="dropped", closed_at=self._head, reason=reason)
            return
        timed = {row: each for row, each in found.items() if each.judgement}
        changes = tuple(
            c.model_copy(update={"now": timed[c.row].ratio}) if c.row in timed else c
            for c in known.changes
        )
        states = {_state_of(change, found.get(change.row)) for change in changes}
        state = next(each for each in ("open", "accepted", "mended", "dropped") if each in states)
        closed_at = None if state == "open" else self._head
        self._record.put(known, changes=changes, state=state, closed_at=closed_at)

    def _explain(self, known: Regression) -> None:
        console.say(one_line(f"Explaining {known.changes[0].row.case}"))
        good, bad = (each.release or str(each.commit) for each in (known.good, known.bad))
        try:
            explanations = self._branch.compare(
                good, bad, [known.changes[0].row], "explain"
            ).explanations
        except UserError:  # A force-push has taken its commit away.
            explanations = []
        cause = Cause(sentences=("There is no profile",))
        for explained in explanations:
            rows = explained.table(_MOST_FUNCTIONS).rows
            functions = tuple((name.text, size.text, line.text) for name, size, line, *_ in rows)
            cause = Cause(
                functions=functions, sentences=tuple(map(public_text, explained.sentences))
            )
            if drawn := explained.found.flame_graph:
                write_atomically(self._record.stored.file_of(known, ".svg"), drawn)
        self._record.put(known, cause=cause)


def _unaccepted(findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if not each.is_accepted]


def _change_of(finding: Finding) -> RowChange:
    if not (found := finding.judgement):
        return RowChange(row=finding.entry.name)
    return RowChange(
        row=finding.entry.name, ratio=found.ratio, interval=found.interval, now=found.ratio
    )


def _exceeds(finding: Finding, known: Sequence[Regression]) -> bool:
    """Whether a row is slower than its known slowdowns account for."""
    assert finding.judgement
    own = (c for each in known for c in each.changes if c.row == finding.entry.name)
    most = math.prod(change.interval[1] for change in own if change.interval)
    return finding.judgement.interval[0] > most * _SMALL


def _state_of(change: RowChange, now: Finding | None) -> str:
    if now is None or now.verdict in ("removed", "changed", "unsupported"):
        return "dropped"
    if now.is_accepted:
        return "accepted"
    if now.verdict not in ("same", "faster"):
        return "open"
    assert now.judgement and change.interval
    # The verdict `same` allows a few per cent, and the regression may have been no larger.
    return "mended" if now.judgement.interval[1] < change.interval[0] else "open"
