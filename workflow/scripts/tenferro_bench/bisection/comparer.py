"""Compares commits for a search. Each comparison is stored, which is how a search resumes."""

from collections.abc import Callable, Collection, Sequence

from .. import console
from ..analysis.findings import UNCONFIRMED, Conclusion, Finding
from ..analysis.outcome import listed
from ..commands.settings import Settings
from ..host import deadline
from ..model.base import Stop, UserError
from ..model.comparison import RowName
from ..model.fingerprint import fingerprint
from ..model.gate import AcceptedSlowdown, Gate
from ..model.public import public_text
from ..model.reports import Kind
from ..pages.reports.terminal import view_of
from ..pages.views.comparison import ComparisonView
from .search import Change


class OutOfTime(Stop):
    pass


class Comparer:
    def __init__(self, settings: Settings, typed: Callable[[str], str]) -> None:
        """`typed` gives a commit as a side of a comparison."""
        self.settings, self._typed = settings, typed
        self._views: dict[tuple[object, ...], ComparisonView] = {}

    def view(
        self,
        good: str,
        bad: str,
        rows: Collection[RowName] = (),
        bench: str | None = None,
        kind: Kind = "compare",
    ) -> ComparisonView:
        """Of these rows, or else of all. `bench` is a commit whose bench both sides should run."""
        bench = bench if self.settings.of_benches and bench != bad else None
        if (key := (kind, good, bad, frozenset(rows), bench)) not in self._views:
            settings = self.settings.only(rows) if rows else self.settings
            asked = settings.pair_up(kind, *map(self._typed, filter(None, [good, bench, bad])))
            try:
                if not deadline.has_passed():
                    console.say(f"Comparing {bad[:12]} with {good[:12]}")
                    settings.make(asked, briefly=True)
                    self._views[key] = view_of(asked.report)
            except Stop:
                if not deadline.has_passed():
                    raise
            if key not in self._views:
                raise OutOfTime("its time was up, and the next pass goes on from there")
        view = self._views[key]
        if view.conclusion.could_not_run:
            untimed = view.conclusion.blocked or view.conclusion.findings
            raise Stop(f"this host could not measure {bad[:12]}: {untimed[0].reason}")
        return view

    def changes(
        self, good: str, bad: str, rows: Collection[RowName] = (), bench: str | None = None
    ) -> dict[RowName, Change]:
        """A row that was asked for and cannot be had counts as removed."""
        try:
            conclusion = self.view(good, bad, rows, bench).conclusion
        except UserError as error:  # A commit needs a newer Rust, say.
            if not (rows or bench):
                raise
            return dict.fromkeys(rows, Change(reason=public_text(str(error))))
        found = {each.entry.name: self._change(each, conclusion) for each in conclusion.findings}
        return {row: found.get(row, Change()) for row in rows} or found

    def _change(self, finding: Finding, conclusion: Conclusion) -> Change:
        entry, judgement, config = finding.entry, finding.judgement, self.settings.config
        later, doubt = entry.sides[1], ""
        if (finding in conclusion.not_judged and later.row.status != "ok") or finding.is_unfinished:
            doubt = finding.reason or UNCONFIRMED
        elif finding in conclusion.unchecked:
            doubt = "it has a limit on allocations, and they could not be counted"
        is_known_to_fail = later.row.status == "failed" and listed(later, config.known_failures)
        return Change(
            verdict="unsupported" if is_known_to_fail else finding.verdict,
            ratio=judgement.ratio if judgement else None,
            interval=judgement.interval if judgement else (1, 1),
            threshold=entry.row.threshold,
            reason=finding.reason,
            works=later.row.status == "ok",
            is_listed=not (entry.row.bench and entry.row.bench.presence == "removed"),
            bench_changed=bool(judgement and finding.bench_changed),
            newly_fails=finding in conclusion.newly_failing,
            over_the_limit=finding.more_allocations if finding.allocates_too_often else 0,
            is_unfinished=finding.is_unfinished,
            doubt=doubt,
            acceptances={
                key: 1 + each.up_to / 100
                for key, each in _by_key(config.gate().accepted).items()
                if Gate(accepted=(each,)).among([entry.question.case]).accepted
            },
        )

    def step_of(
        self, row: RowName, rows: Collection[RowName], bench: str
    ) -> Callable[[str, str], Change]:
        """For `blame`. The searches of all `rows` make the same comparisons, and so share them."""

        def compare(good: str, bad: str) -> Change:
            change = self.changes(good, bad, rows, bench).get(row, Change())
            if change.verdict == "unavailable":  # That says nothing of either commit.
                raise Stop(f"this host could not measure {bad[:12]}: {change.reason}")
            return change

        return compare


def _by_key(accepted: Sequence[AcceptedSlowdown]) -> dict[str, AcceptedSlowdown]:
    """A key leaves the reason out, so that rewording a spent acceptance does not renew it."""
    terms = [fingerprint(each.model_dump(exclude={"reason"})) for each in accepted]
    return {f"{own}-{terms[:at].count(own)}": accepted[at] for at, own in enumerate(terms)}
