"""`pack`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..model.places import as_typed
from . import kit, options
from .options import Flags
from .settings import Settings


@options.takes("Config", but=["target"])
def pack(
    flags: Flags,
    folder: Annotated[Path, Argument(help="A new folder.")],
    python_version: Annotated[
        str, Option(help="That of the other machine's interpreter.")
    ] = "3.12",
    rust: Annotated[bool, Option(help="Whether to build and bring the Rust workers.")] = True,
) -> None:
    """Make a folder that runs the GPU suites where there is no network: `python3 FOLDER`."""
    settings = Settings(flags | {"standalone": True})
    kit.pack(settings.requests, as_typed(folder), python_version, rust=rust)
    print(folder)
