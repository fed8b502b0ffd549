"""`site`"""

import gc
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import console
from ..host import locks
from ..model.crate import shown
from ..model.places import SITE, as_typed
from ..views.text import one_line


def site(
    folder: Annotated[
        Path | None, Argument(help="A new folder, or an earlier site. By default, site.")
    ] = None,
    trials: Annotated[
        bool, Option("--trials", help="Also show trials, which may hold private cases.")
    ] = False,
) -> None:
    """Write the stored results as a static HTML site. Builds and measures nothing."""
    from ..site.build import build  # SciPy and Matplotlib would slow every other command.

    folder = as_typed(folder) if folder else SITE.parent
    gc.disable()  # The history is millions of objects, and none is garbage.
    try:
        with locks.hold_host():
            skipped = build(folder, trials=trials)
    finally:
        gc.enable()
    for problem in skipped:
        console.say(one_line(f"warning: {problem}; it is skipped"))
    print(shown(folder / SITE.name))
