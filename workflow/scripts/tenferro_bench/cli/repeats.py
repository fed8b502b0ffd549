"""Joins the values of a repeated option, or refuses them. Click would keep only the last."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand

from ..commands.flags import LIST
from ..model.base import UserError


class JoiningRepeats(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [*self._joined(args)])

    def _joined(self, args: list[str]) -> Iterator[str]:
        """Adds `--cases=a,b` to `--cases a --cases b`, after the other options but before `--`."""
        takes_a_value: dict[str, Any] = {
            name: param
            for param in self.params
            if param.param_type_name == "option" and not getattr(param, "is_flag", False)
            for name in param.opts
        }
        typed: dict[str, list[str]] = defaultdict(list)
        words = iter(args)
        rest: list[str] = []
        for word in words:
            if word == "--":
                rest = [word, *words]
                break
            yield word
            name, equals, value = word.partition("=")
            if name in takes_a_value and not equals:
                if (following := next(words, None)) is None:
                    return  # Click will say that its value is missing.
                value = following
                yield value
            if name in takes_a_value and not takes_a_value[name].multiple:
                typed[takes_a_value[name].opts[0]].append(value)
        for name, values in typed.items():
            if len(set(values)) > 1:
                if takes_a_value[name].metavar != LIST:
                    raise UserError(f"{name} takes one value, and was given {' and '.join(values)}")
                yield f"{name}={','.join(values)}"
        yield from rest
