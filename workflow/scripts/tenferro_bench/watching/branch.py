"""The watched branch, as git has it now."""

from contextlib import suppress
from functools import cached_property

from ..catalog.config import Watching
from ..commands.settings import Settings
from ..model.base import Stop, UserError
from ..model.public import public_source
from ..model.run import Source
from ..selection.backends import resolve_once
from ..selection.sides import side_of
from ..sources import history, sources
from ..sources.git import public


class Branch:
    """A side is named by its commit, or by its release."""

    def __init__(self, settings: Settings, watching: Watching) -> None:
        self.settings, self.anchor = settings, watching.anchor
        typed = settings.config.tenferro
        try:
            kind, self.place, revision = sources.parse(typed)
        except UserError:  # A URL may leave its revision to `branch`.
            kind, self.place, revision = sources.parse(f"{typed}@HEAD")
        if kind == "release":
            raise UserError("watch needs a repository; give its URL with --repo, or as `tenferro`")
        self.name = watching.branch or revision or "HEAD"

    @cached_property
    def head(self) -> str:
        """The branch's newest commit, which is fetched if the repository is a URL."""
        try:
            commit = str(resolve_once(f"{self.place}@{self.name}").source.commit)
        except sources.CannotFetch as error:  # That is no mistake of the user's.
            raise Stop(str(error).partition("\n")[0]) from None
        self.settings.update(tenferro=self.typed(commit))
        return commit

    def typed(self, side: str) -> str:
        """A release has a dot in its name, and a commit has none."""
        return side if "." in side else f"{self.place}@{side}"

    def _resolved(self, side: str) -> sources.Resolved:
        return resolve_once(self.typed(side))

    def has(self, side: str) -> bool:
        """A commit that a force-push took away may be gone."""
        with suppress(sources.NoSuchRevision):
            return bool(self._resolved(side))
        return False

    def source_of(self, side: str) -> Source:
        source = self._resolved(side).source
        name = sources.name_of(source.origin) if self.settings.of_benches else None
        return public_source(source.model_copy(update={"name": name}))

    def ancestors(self, commit: str) -> set[str]:
        return set(history.ancestors(self._resolved(commit)))

    def parent_of(self, commit: str) -> str:
        """The first commit stands for its own parent."""
        return history.ancestors(self._resolved(commit), "--first-parent", "--max-count=2")[-1]

    def patch_of(self, commit: str) -> str:
        return history.patch_id(self._resolved(commit))

    def between(self, good: str, bad: str) -> dict[str, str]:
        """By commit, its subject: from where the two part, up to `bad`. It may be empty."""
        with suppress(UserError):
            if self._resolved(good).git_dir:
                fork = history.merge_base(self._resolved(good), self._resolved(bad))
                return {fork: ""} | history.commits_between(*map(self._resolved, (fork, bad)))
        return {}

    def first_reference(self, head: str) -> str:
        """The anchor, or else the latest tag before the head, or else its parent."""
        if self.anchor:
            if not (source := side_of(self.anchor, self.settings.config).source):
                raise UserError(
                    f"anchor: {public(self.anchor)} is a backend; give a revision or a release"
                )
            return resolve_once(source).source.release or str(resolve_once(source).source.commit)
        tag = history.latest_tag(self._resolved(parent := self.parent_of(head)))
        return str(resolve_once(f"{self.place}@refs/tags/{tag}").source.commit) if tag else parent
