"""`calibrate`"""

from typing import Annotated

from typer import Argument, Option

from ..catalog.config import load_config
from ..jobs.pairing import pair_up
from ..jobs.request import Requests
from ..model.places import LOCAL_PROFILE
from . import engine, options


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
    target: options.Target = LOCAL_PROFILE,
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
    flags = options.given(
        runs=runs,
        unpaired=unpaired or None,
        tenferro=tenferro,
        features=features,
        threads=threads,
        backends=backends,
        cases=cases or (None if suites else "section:operations"),
        fresh=fresh or None,
    )
    config = load_config(config_files or [], flags)
    flags["baseline"] = side = side or config.tenferro
    names = options.split(suites or ["cpu/small_work"])
    report = pair_up(Requests(config), "calibrate", target, (side, side), names).path()
    engine.make([report], config_files or [], flags, dry=dry_run)
    if not dry_run:
        print(report.read_text(encoding="utf-8"))
    print(report)
