"""`run`"""

from typing import Annotated

from typer import Argument, Exit, Option

from ..catalog.config import load_config
from ..jobs import console
from ..jobs.request import Requests
from ..model.places import LOCAL_PROFILE
from . import engine, options, results


def run(
    suites: Annotated[
        list[str], Argument(metavar="SUITE...", help="Such as cpu/small_work, or `all`.")
    ],
    target: options.Target = LOCAL_PROFILE,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    threads: options.Threads = None,
    backends: options.Backends = None,
    cases: options.Cases = None,
    effort: Annotated[str | None, Option(help="check (no timing), scan or standard.")] = None,
    samples: Annotated[int | None, Option(help="Timed batches a row.")] = None,
    warmups: Annotated[int | None, Option(help="Warm-up batches a round.")] = None,
    coverage: options.Coverage = None,
    fresh: options.Fresh = False,
    instances: options.Instances = None,
    config_files: options.ConfigFiles = None,
    csv: options.Csv = None,
    dry_run: options.DryRun = False,
) -> None:
    """Measure what is not stored yet, write the reports and print their paths."""
    flags = options.given(
        tenferro=tenferro,
        features=features,
        threads=threads,
        backends=backends,
        cases=cases,
        effort=effort,
        samples=samples,
        warmups=warmups,
        coverage=coverage,
        fresh=fresh or None,
        instances=instances,
    )
    results.check_csv(csv)
    requests = Requests(load_config(config_files or [], flags)).select(target, suites)
    for request in requests:
        for note in request.notes:
            console.say(note)
        if request.trial:
            console.say(f"{request.suite.name} is a trial: {'; '.join(request.trial)}.")

    reports = [request.path() for request in requests]
    well = engine.make(reports, config_files or [], flags, dry=dry_run)
    if not dry_run:
        well = well and console.announce(reports)
    results.hand_over(reports, None if dry_run else csv)
    raise Exit(0 if well else 1)
