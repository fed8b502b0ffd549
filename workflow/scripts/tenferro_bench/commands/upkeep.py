"""`clean` and `schemas`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..build import cache_size
from ..catalog import schemas
from ..host import locks
from ..model.base import UserError
from ..model.places import as_typed, write_together
from .answer import Answer
from .flags import Command, DryRun


class Clean(Command):
    """Free the builds, environments and downloads in the cache. Raw runs and reports stay."""

    uses_the_cache = False
    dry_run: DryRun = False

    def execute(self) -> Answer:
        from tabulate import tabulate  # No command that plans needs it.

        with locks.hold_cache(), locks.hold_host():
            parts = cache_size.removable()
            sizes = dict.fromkeys((str(part.parent) for part in parts), 0)
            for part, size in cache_size.sizes_of(parts).items():
                sizes[str(part.parent)] += size
            if not self.dry_run:
                cache_size.remove(parts)
        sizes["would be freed" if self.dry_run else "freed"] = sum(sizes.values())
        rows = [(f"{size / 2**20:,.0f} MiB", what) for what, size in sizes.items()]
        return Answer(lines=[tabulate(rows, tablefmt="plain", colalign=["right"])])


class Schemas(Command):
    """Write JSON Schemas of the config, suite, instance and pattern files, for editors."""

    uses_the_cache = False
    folder: Annotated[
        Path | None, Argument(help="Where to put them. By default, config/schemas.")
    ] = None

    def execute(self) -> Answer:
        folder = as_typed(self.folder) if self.folder else Path("config/schemas")
        texts = {folder / name: text for name, text in schemas.schemas().items()}
        for path in texts:
            if path.exists() and schemas.MARK.encode() not in path.read_bytes():
                raise UserError(
                    f"{path} is not a schema of ours; remove it, or give another folder"
                )
        write_together(texts)
        return Answer(paths=list(texts))
