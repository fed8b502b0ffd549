"""`calibrate`"""

from typing import Annotated

from typer import Argument, Option

from ..jobs.pairing import pair_up
from . import options
from .settings import Settings


def calibrate(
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
    target: options.Target = None,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    threads: options.Threads = "1",
    backends: options.Backends = None,
    cases: options.Cases = None,
    fresh: options.Fresh = False,
    config_files: options.ConfigFiles = None,
    dry_run: options.DryRun = False,
) -> None:
    """Measure how often this host's verdicts are wrong. Run it again to resume."""
    settings = Settings(
        config_files,
        target=target,
        runs=runs,
        unpaired=unpaired,
        tenferro=tenferro,
        features=features,
        threads=threads,
        backends=backends,
        cases=cases or (None if suites else "section:operations"),
        fresh=fresh,
    )
    settings.flags["baseline"] = side = side or settings.requests.config.tenferro
    names = options.split(suites or ["cpu/small_work"])
    report = pair_up(settings.requests, "calibrate", settings.target, (side, side), names).path()
    settings.make([report], dry=dry_run)
    if not dry_run:
        print(report.read_text(encoding="utf-8"))
    print(report)
