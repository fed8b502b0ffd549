"""`pin`"""

from pathlib import Path
from typing import Annotated

import yaml
from typer import Argument

from ..catalog import files
from ..model.base import UserError
from ..model.crate import shown
from ..model.places import write_atomically
from ..sources import sources
from ..sources.git import public
from .answer import Answer
from .flags import Command

_CONFIG = Path("config/config.yaml")


class Pin(Command):
    """Resolve a tenferro source, and make it the default in config/config.yaml."""

    source: Annotated[str, Argument(help="A release, a checkout's PATH, PATH@REV or GIT_URL@REV.")]

    def execute(self) -> Answer:
        resolved = sources.resolve(self.source).source
        if resolved.edits:
            raise UserError(
                f"{resolved.origin} has uncommitted edits, which a pin cannot hold; "
                f"commit them, or pin {self.source}@HEAD"
            )
        # As typed, so that a relative path works for whoever shares the file, but with no password.
        place = public(sources.parse(self.source)[1])
        pinned = resolved.release or f"{place}@{resolved.commit}"
        text = ""
        if _CONFIG.exists():
            files.read(_CONFIG)  # Refuses what is not a YAML mapping.
            try:
                text = _CONFIG.read_bytes().decode("utf-8-sig")
            except UnicodeDecodeError:
                raise UserError(f"{_CONFIG}: save it as UTF-8, so that it can be edited") from None
        write_atomically(_CONFIG, with_pin(text, pinned))
        return Answer(lines=[f"{shown(_CONFIG)}: tenferro is now {pinned}"])


def with_pin(text: str, pinned: str) -> str:
    """Changes the one value, and leaves the user's comments and layout."""
    scalar = yaml.safe_dump([pinned], default_flow_style=True, allow_unicode=True, width=10_000)
    scalar = scalar.strip()[1:-1]
    root = yaml.compose(text)
    if not isinstance(root, yaml.MappingNode):
        return f"{text}\ntenferro: {scalar}\n".lstrip("\n")
    for key, value in root.value:
        if key.value.lower() in ("tenferro", "repo"):
            start, end = key.start_mark.index, value.end_mark.index
            line_end = text[start:end][len(text[start:end].rstrip()) :]
            return f"{text[:start]}tenferro: {scalar}{line_end}{text[end:]}"
    if root.flow_style:
        start = root.start_mark.index + 1
        return f"{text[:start]}tenferro: {scalar}, {text[start:]}"
    start, newline = root.start_mark.index, "\r\n" if "\r\n" in text else "\n"
    return f"{text[:start]}tenferro: {scalar}{newline}{' ' * root.start_mark.column}{text[start:]}"
