"""The watched branch, and the comparisons between its commits."""

import copy
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from ..analysis.findings import Finding
from ..catalog.config import Watching
from ..commands.settings import Settings
from ..host import deadline
from ..model.base import Stop, UserError
from ..model.comparison import RowName
from ..model.reports import Kind
from ..pages.reports.terminal import view_of
from ..pages.views.comparison import ComparisonView
from ..selection.backends import resolve_once
from ..selection.sides import side_of
from ..sources import history, sources
from ..sources.git import public
from ..workflow.graph import Asked


class OutOfTime(Stop):
    pass


class Branch:
    """A side is named by its commit, or by its release."""

    def __init__(self, settings: Settings, watching: Watching) -> None:
        self.settings, self._anchor = settings, watching.anchor
        typed = settings.config.tenferro
        try:
            kind, self.place, revision = sources.parse(typed)
        except UserError:  # A URL may leave its revision to `branch`.
            kind, self.place, revision = sources.parse(f"{typed}@HEAD")
        if kind == "release":
            raise UserError("watch needs a repository; give its URL with --repo, or as `tenferro`")
        self.name = watching.branch or revision or "HEAD"
        self._views: dict[tuple[object, ...], ComparisonView] = {}

    @cached_property
    def head(self) -> str:
        """The branch's newest commit, which is fetched if the repository is a URL."""
        try:
            commit = str(self._resolved(self.name).source.commit)
        except sources.CannotFetch as error:  # That is no mistake of the user's.
            raise Stop(str(error).partition("\n")[0]) from None
        self.settings.update(tenferro=f"{self.place}@{commit}")
        return commit

    def _resolved(self, revision: str) -> sources.Resolved:
        return resolve_once(f"{self.place}@{revision}")

    def ancestors(self, commit: str) -> set[str]:
        return set(history.ancestors(self._resolved(commit)))

    def parent_of(self, commit: str) -> str:
        """The first commit stands for its own parent."""
        return history.ancestors(self._resolved(commit), "--first-parent", "--max-count=2")[-1]

    def between(self, good: str, bad: str) -> dict[str, str]:
        """By commit, its subject. Empty unless `bad` comes after `good`."""
        with suppress(UserError):
            return history.commits_between(self._resolved(good), self._resolved(bad))
        return {}

    def anchor_of(self, commit: str) -> str | None:
        if not (typed := self._anchor):
            tag = history.latest_tag(self._resolved(commit))
            return tag and self._resolved(f"refs/tags/{tag}").source.commit
        if not (source := side_of(typed, self.settings.config).source):
            raise UserError(f"anchor: {public(typed)} is a backend; give a revision or a release")
        return resolve_once(source).source.release or resolve_once(source).source.commit

    def compare(
        self, good: str, bad: str, rows: Collection[RowName] = (), kind: Kind = "compare"
    ) -> ComparisonView:
        """Compares these rows, or else all rows. Raises UserError if a side cannot have them."""
        if (key := (kind, good, bad, frozenset(rows))) not in self._views:
            settings = self.settings.only(rows) if rows else copy.copy(self.settings)
            _make(settings, asked := settings.pair_up(kind, self._typed(good), self._typed(bad)))
            view = view_of(report := asked.report)
            if view.conclusion.could_not_run:
                untimed = view.conclusion.blocked or view.conclusion.findings
                raise Stop(f"this host could not measure {report.sides}: {untimed[0].reason}")
            self._views[key] = view
        return self._views[key]

    def findings(self, good: str, bad: str, rows: Collection[RowName]) -> list[Finding]:
        """The findings on these rows, from the comparison of all rows if this pass made one."""
        view = self._views.get(("compare", good, bad, frozenset())) or self.compare(good, bad, rows)
        return [each for each in view.conclusion.findings if each.entry.name in rows]

    def _typed(self, side: str) -> str:
        """A release has a dot in its name, and a commit has none."""
        return side if "." in side else f"{self.place}@{side}"


def _make(settings: Settings, asked: Asked) -> None:
    try:
        if not deadline.has_passed():
            settings.make(asked, briefly=True)
            return
    except Stop:
        if not deadline.has_passed():
            raise
    raise OutOfTime("its time was up, and the next pass goes on from there")
