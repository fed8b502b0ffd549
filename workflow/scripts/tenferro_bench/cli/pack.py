"""`pack`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..jobs import kit
from . import options
from .settings import Settings


def pack(
    folder: Annotated[Path, Argument(help="A new folder.")],
    python_version: Annotated[
        str, Option(help="That of the other machine's interpreter.")
    ] = "3.12",
    rust: Annotated[bool, Option(help="Whether to build and bring the Rust workers.")] = True,
    tenferro: options.Tenferro = None,
    config_files: options.ConfigFiles = None,
) -> None:
    """Make a folder that runs the GPU suites where there is no network: `python3 FOLDER`."""
    settings = Settings(config_files, tenferro=tenferro, standalone=True)
    kit.pack(settings.requests, folder, python_version, rust=rust)
    print(folder)
