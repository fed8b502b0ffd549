"""`schemas`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..catalog import schemas as catalog
from ..model.places import write_atomically


def schemas(
    folder: Annotated[Path, Argument(help="Where to put them.")] = Path("config/schemas"),
) -> None:
    """Write JSON Schemas of the config, suite, instance and pattern files, for editors."""
    for name, text in catalog.schemas().items():
        write_atomically(folder / name, text)
        print(folder / name)
