"""A side of a comparison, as it was typed and as it stands in a path."""

from contextlib import suppress
from dataclasses import dataclass

from ..catalog.config import Config
from ..catalog.spelling import suggest
from ..model.base import UserError
from ..provision import sources
from ..provision.git import public
from .backends import resolve_once


@dataclass(frozen=True)
class Side:
    label: str
    backend: str | None = None
    source: str | None = None


def side_of(text: str, config: Config) -> Side:
    """A backend's name, else a tenferro source, else a revision of the configured source."""
    if text in config.all_backends():
        return Side(text, backend=text)
    try:
        sources.parse(text)
    except UserError:
        if "://" in text:
            raise
        return _revision(text, config)
    return _source(text)


def source_of_benches(text: str, config: Config) -> str:
    """A revision comes first, since a repository's tag can look like a release of tenferro."""
    kind, place, _ = sources.parse(config.tenferro)
    if kind != "release" and "@" not in text and text != config.tenferro:
        for revision in (text, f"v{text}"):
            with suppress(UserError):
                return str(_source(f"{place}@{revision}").source)
    side = side_of(text, config)
    if side.source and (kind == "release" or not resolve_once(side.source).source.release):
        return side.source
    if kind == "release":
        raise UserError(f"{text} is a backend, and --bench compares sources")
    raise UserError(f"{text!r} is no revision of {public(place)}")


def _source(text: str) -> Side:
    return Side(resolve_once(text).source.label, source=text)


def _revision(text: str, config: Config) -> Side:
    kind, place, _ = sources.parse(config.tenferro)
    if kind != "release":
        with suppress(UserError):
            # No revision names uncommitted edits, but a report's path does.
            side = _source(config.tenferro if "+" in text else f"{place}@{text}")
            if "+" not in text or side.label == text:
                return side
    known = "backend, release, folder or URL"
    if kind == "release":
        mend = "; for a revision, give PATH@REV, or its repository with --repo"
    else:
        mend = f", nor a revision of {public(place)}"
    raise UserError(f"{public(text)!r} is no {known}{mend}{suggest(text, config.all_backends())}")
