"""A side of a comparison, as it was typed and as it stands in a path."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from ..catalog.config import Config
from ..catalog.spelling import suggest
from ..model import crate
from ..model.base import UserError
from ..model.places import as_typed
from ..sources import history, sources
from ..sources.git import public
from ..sources.sources import NoSuchRevision
from .backends import resolve_once

_WITH_EDITS = re.compile(r"[0-9a-f]{12}\+[0-9a-f]{8}")
"""No revision names uncommitted edits, but a report's path does."""


@dataclass(frozen=True)
class Side:
    label: str
    backend: str | None = None
    source: str | None = None


def side_of(text: str, config: Config) -> Side:
    """A backend's name, else a revision of the configured repository, else a source."""
    if text in config.all_backends():
        return Side(text, backend=text)
    kind, place, _ = sources.parse(config.tenferro)
    as_source = _kind_of(text)
    if kind == "release" and not as_source and (top := crate.top()):
        return _revision(text, str(top), config, is_a_folder=False)
    if kind == "release" or text == config.tenferro or as_source == "url":
        return _source(text) if as_source else _refuse(text, config)
    if as_source == "release":  # It needs no network, even if the repository does.
        with suppress(UserError):
            return _source(f"{place}@{text}")
        return _source(text)
    if _WITH_EDITS.fullmatch(text) and (edited := _source(config.tenferro)).label == text:
        return edited
    if as_source and (text.startswith((".", "/", "~")) or "@" in text):
        return _source(text)
    return _revision(text, place, config, is_a_folder=bool(as_source))


def sides_of_range(text: str, config: Config) -> tuple[str, str]:
    """As git reads `A..B`. With three dots, the baseline is the merge base.

    Inside a crate, one side alone is set against the working tree.
    """
    place, _, revisions = text.rpartition("@") if _kind_of(text) else ("", "", text)
    if not (found := re.fullmatch(r"(.*?)(\.{2,3})([^/].*|)", revisions)):
        if top := crate.top():
            kind, folder, _ = sources.parse(config.tenferro)
            return text, folder if kind == "path" else str(top)
        raise UserError("give two sides, or a range of revisions such as main..my-branch")
    prefix = f"{place}@" if place else ""
    before, after = (prefix + (each or "HEAD") for each in (found[1], found[3]))
    if found[2] == "..":
        return before, after
    ends = [side_of(each, config).source for each in (before, after)]
    commits = [resolve_once(each) for each in ends if each]
    if not (len(commits) == 2 and all(each.git_dir for each in commits)):
        raise UserError(f"{text}: three dots need two revisions")
    return prefix + history.merge_base(*commits), after


def source_of_benches(text: str, config: Config) -> str:
    """A repository's tag comes before a release of tenferro, with or without its `v`."""
    kind, place, _ = sources.parse(config.tenferro)
    if kind != "release" and (_kind_of(text) == "release" or text in config.all_backends()):
        with suppress(NoSuchRevision):
            return str(_source(f"{place}@v{text}").source)
        return str(_source(f"{place}@{text}").source)
    if not (source := side_of(text, config).source):
        raise UserError(f"{text} is a backend, and --bench compares sources")
    return source


def _kind_of(text: str) -> str | None:
    try:
        return sources.parse(text)[0]
    except UserError:
        if "://" in text:
            raise
    return None


def _source(text: str) -> Side:
    return Side(resolve_once(text).source.label, source=text)


def _revision(text: str, place: str, config: Config, *, is_a_folder: bool) -> Side:
    try:
        side = _source(f"{place}@{text}")
    except NoSuchRevision as error:
        return _source(text) if is_a_folder else _refuse(text, config, f", and {error}")
    if is_a_folder and as_typed(f"{text}/.git").exists():
        raise UserError(
            f"{text} is both a checkout and a revision; write ./{text} or {public(place)}@{text}"
        )
    return side


def _refuse(
    text: str,
    config: Config,
    more: str = "; for a revision, give PATH@REV, or its repository with --repo",
) -> NoReturn:
    hint = suggest(text, config.all_backends())
    raise UserError(f"{public(text)!r} is no backend, release, folder or URL{more}{hint}")
