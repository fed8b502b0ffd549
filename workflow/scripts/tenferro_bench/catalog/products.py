"""Expands a suite's compact products into one mapping per case."""

import ast
import itertools
import math
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from string import Template
from typing import Any

OWN_KEYS = ("for", "quick", "reduced")

_SUM = re.compile(r"\$\$|\$\(([^()]{1,80})\)")
_SIGNS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
}
_MOST_BITS = 64


def expand(
    product: Mapping[str, Any],
    values: Mapping[str, Sequence[str]] | None = None,
    *,
    reduced: bool = False,
) -> Iterator[Any]:
    """Fills `$name` in, once for each combination of the lists under `for`.

    An item that is a mapping sets several names at once. With `quick`, only the combinations
    of the values listed there have quick coverage. `values` replaces lists of `for` by name,
    and so do the product's own `reduced` lists when they are asked for.
    Raises ValueError with a message that says what to change.
    """
    template = {key: value for key, value in product.items() if key not in OWN_KEYS}
    axes = axes_of(product, values or {}, reduced=reduced)
    quick = product.get("quick") or {}
    if not isinstance(quick, dict) or not all(isinstance(a, list) for a in quick.values()):
        raise ValueError("`quick` takes names from `for`, each with a list of values")
    if not axes and "$(" not in repr(template):
        yield template
        return
    for combination in itertools.product(*axes.values()):
        names: dict[str, Any] = {}
        for name, item in zip(axes, combination, strict=True):
            names |= item if isinstance(item, dict) else {name: item}
        if unknown := quick.keys() - names.keys():
            raise ValueError(f"`quick` names {min(unknown)!r}, which `for` does not set")
        slow = any(names[name] not in listed for name, listed in quick.items())
        yield _fill(template, names) | ({"coverage": "full"} if slow else {})


def axes_of(
    product: Mapping[str, Any], values: Mapping[str, Sequence[str]], *, reduced: bool
) -> dict[str, Sequence[Any]]:
    axes, smaller = _lists(product, "for"), _lists(product, "reduced")
    if unknown := smaller.keys() - axes.keys():
        raise ValueError(f"`reduced` names {min(unknown)!r}, which `for` does not have")
    if reduced:
        axes |= smaller
    return {name: values.get(name, own) for name, own in axes.items()}


def most_characters(product: Mapping[str, Any], axes: Mapping[str, Sequence[Any]]) -> int:
    """A bound on the size of all its cases, which is known before any is made."""
    template = repr({key: value for key, value in product.items() if key not in OWN_KEYS})
    longest: dict[str, int] = {}
    for axis, items in axes.items():
        for item in items:
            for name, value in (item if isinstance(item, dict) else {axis: item}).items():
                longest[name] = max(longest.get(name, 0), len(repr(value)))
    filled = sum(longest.get(name, 0) for name in re.findall(r"\$\{?(\w+)", template))
    return (len(template) + filled) * math.prod(map(len, axes.values()))


def _lists(product: Mapping[str, Any], key: str) -> dict[str, Any]:
    lists = product.get(key) or {}
    if not isinstance(lists, dict) or not all(isinstance(a, list) and a for a in lists.values()):
        raise ValueError(f"`{key}` takes names, each with a list of at least one value")
    return dict(lists)


def _fill(value: Any, names: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _fill(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, names) for item in value]
    if not isinstance(value, str) or "$" not in value:
        return value
    if value[0] == "$" and value[1:] in names:
        return names[value[1:]]
    try:
        return Template(_SUM.sub(lambda found: _worked_out(found, names), value)).substitute(names)
    except OverflowError:
        raise ValueError(f"{value[:80]!r}: the limit on a number is 2**{_MOST_BITS}") from None
    except (KeyError, ValueError, SyntaxError, ZeroDivisionError):
        known = "".join(f"${{{name}}}, " for name in names)
        raise ValueError(
            f"{value!r} may use {known}$(…) around + - * // and ** on whole numbers, "
            "and $$ for a dollar sign"
        ) from None


def _worked_out(found: re.Match[str], names: Mapping[str, Any]) -> str:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Name(id=name):
                return int(str(names[name]))
            case ast.BinOp(left, sign, right):
                one, other = value(left), value(right)
                if isinstance(sign, ast.Pow) and other < 0:
                    raise ValueError
                if isinstance(sign, ast.Pow) and other > _MOST_BITS and abs(one) > 1:
                    raise OverflowError  # Computing such a power could take very long.
                result = int(_SIGNS[type(sign)](one, other))
                if result.bit_length() > _MOST_BITS:
                    raise OverflowError
                return result
        raise ValueError

    return str(value(ast.parse(found[1].strip(), mode="eval").body)) if found[1] else found[0]
