"""Our own words may be typed in any letter case. Users' text is left as it is."""

import difflib
from collections.abc import Collection, Iterable
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, StringConstraints

from ..model.base import Name, UserError

Location = tuple[str | int, ...]

Word = Annotated[str, StringConstraints(to_lower=True)]
"""Refers to something whose name is always in lower case, such as a backend or a suite."""

_NEAR_AS_A_TYPO = 0.75


class Typo(Exception):
    def __init__(self, location: Location, problem: str) -> None:
        self.location, self.problem = location, problem


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a word that is not one of the choices."""
    by_lower = {choice.lower(): choice for choice in sorted(choices)}
    if near := difflib.get_close_matches(word.lower(), by_lower, n=1):
        return f"; did you mean {by_lower[near[0]]!r}?"
    return f"; choose from {', '.join(by_lower.values())}" if 0 < len(by_lower) <= 25 else ""


def as_known(word: str, known: Collection[str]) -> str:
    """The one known word that differs from it in letter case alone, or else the word."""
    if word in known:
        return word
    alike = [each for each in known if each.lower() == word.lower()]
    return alike[0] if len(alike) == 1 else word


def folded(kind: Any, value: Any, at: Location = ()) -> Any:
    """With the keys and choices of a schema's type in their own case. Raises Typo."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Name or origin is Literal:
        return value.lower() if isinstance(value, str) else value
    if origin is Annotated:
        return folded(parts[0], value, at)
    if origin in (Union, UnionType):
        for part in parts:
            value = folded(part, value, at)
    elif origin is tuple and isinstance(value, list):
        return [folded(parts[0], item, (*at, index)) for index, item in enumerate(value)]
    elif origin is dict and isinstance(value, dict):
        pairs = ((folded(parts[0], key), key) for key in value)
        return {new: folded(parts[1], value[old], (*at, new)) for new, old in _once_each(pairs, at)}
    elif isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, BaseModel):
        return _folded_record(kind, value, at)
    return value


def with_keys_as_known(value: dict[str, Any], known: Collection[str], at: Location) -> Any:
    pairs = ((as_known(str(key), known), key) for key in value)
    return {new: value[old] for new, old in _once_each(pairs, at)}


def _folded_record(model: type[BaseModel], value: dict[str, Any], at: Location) -> dict[str, Any]:
    fields = model.model_fields
    found: dict[str, Any] = with_keys_as_known(value, fields, at)
    absent = fields.keys() - found.keys()
    for key, item in found.items():
        if key in fields:
            found[key] = folded(fields[key].annotation, item, (*at, key))
        elif model.model_config.get("extra") == "ignore":
            # Such files carry other tools' keys, but a typo must not pass for one of those.
            near = difflib.get_close_matches(key.lower(), absent, 1, _NEAR_AS_A_TYPO)
            if near:
                raise Typo((*at, key), f"unknown key; did you mean {near[0]!r}?")
    return found


def _once_each(pairs: Iterable[tuple[str, str]], at: Location) -> Iterable[tuple[str, str]]:
    typed: dict[str, str] = {}
    for new, old in pairs:
        if typed.setdefault(new, old) != old:
            raise Typo((*at, old), f"this is the same key as {typed[new]!r}; keep one")
    return typed.items()


def unknown(kind: str, names: Iterable[str], known: Collection[str]) -> str:
    """Such as "no suite is called 'x'; did you mean…". Empty if all the names are known."""
    name = next((name for name in names if name not in known), None)
    return "" if name is None else f"no {kind} is called {name!r}{suggest(name, known)}"


def require_one(case: str, found: list[str]) -> None:
    if len(found) > 1:
        some = ", ".join(found[:3])
        raise UserError(f"{case!r} matches {len(found)} cases, such as {some}; give one")
