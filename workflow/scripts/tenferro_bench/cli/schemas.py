"""`schemas`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..catalog import schemas as catalog
from ..model.base import UserError
from ..model.crate import shown
from ..model.places import as_typed, write_atomically


def schemas(
    folder: Annotated[
        Path | None, Argument(help="Where to put them. By default, config/schemas.")
    ] = None,
) -> None:
    """Write JSON Schemas of the config, suite, instance and pattern files, for editors."""
    texts, folder = catalog.schemas(), as_typed(folder) if folder else Path("config/schemas")
    for path in (folder / name for name in texts):
        if path.exists() and catalog.MARK.encode() not in path.read_bytes():
            raise UserError(f"{path} is not a schema of ours; remove it, or give another folder")
    for name, text in texts.items():
        write_atomically(folder / name, text)
        print(shown(folder / name))
