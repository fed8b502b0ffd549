"""`calibrate`"""

from typing import Annotated

from typer import Argument, Option

from ..model.crate import shown
from . import options
from .options import Flags
from .settings import ANY, Settings


@options.takes(
    *options.MEASURING, "Benches", "Verdicts", but=["reference", "strict", "threshold", "explain"]
)
def calibrate(
    flags: Flags,
    side: Annotated[
        str | None, Argument(help="A backend or a tenferro source. By default, the pinned one.")
    ] = None,
    suites: Annotated[
        list[str] | None,
        Option("--suite", metavar="SUITE", help="By default, small_work's operation rows."),
    ] = None,
    runs: Annotated[int | None, Option(help="How many comparisons. By default, 20.")] = None,
    unpaired: Annotated[
        bool, Option("--unpaired", help="Also rate timing all of one side, then all of the other.")
    ] = False,
) -> None:
    """Measure how often this host's verdicts are wrong, by default at one thread. It resumes."""
    flags |= {"runs": runs, "unpaired": unpaired}
    settings = Settings(flags, suites or [ANY], threads="1")
    if not (suites or settings.config.issue or settings.of_benches):
        settings = Settings(flags, ["cpu/small_work"], threads="1", cases="section:operations")
    side = side or settings.config.tenferro
    report, _ = settings.pair_up("calibrate", side)
    settings.make([report])
    if not settings.dry:
        print(report.page.read_text(encoding="utf-8"))
    print(shown(report.page))
