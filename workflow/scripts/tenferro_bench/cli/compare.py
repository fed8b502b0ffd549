"""`compare`"""

from typing import Annotated

from typer import Argument, Exit, Option

from ..catalog.config import load_config
from ..jobs import console
from ..jobs.pairing import pair_up
from ..jobs.request import Requests
from ..model.places import LOCAL_PROFILE
from . import engine, options, results

_SIDE = "A backend's name, a tenferro source, or a revision of the one in --tenferro."


def compare(
    baseline: Annotated[str, Argument(metavar="BASE", help=_SIDE)],
    candidate: Annotated[str, Argument(help="Likewise.")],
    suites: options.Suites,
    reference: Annotated[
        str | None, Option(metavar="BACKEND", help="Also show this backend's times.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit 1 on an inconclusive row too.")] = False,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="The longest that confirming may take.")
    ] = None,
    target: options.Target = LOCAL_PROFILE,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    threads: options.Threads = None,
    backends: options.Backends = None,
    cases: options.Cases = None,
    coverage: options.Coverage = None,
    fresh: options.Fresh = False,
    instances: options.Instances = None,
    config_files: options.ConfigFiles = None,
    csv: options.Csv = None,
    dry_run: options.DryRun = False,
) -> None:
    """Say which cases the candidate made slower or faster. Exits 1 on a regression."""
    flags = options.given(
        baseline=baseline,
        candidate=candidate,
        reference=reference,
        strict=strict or None,
        budget_s=budget,
        tenferro=tenferro,
        features=features,
        threads=threads,
        backends=backends,
        cases=cases,
        coverage=coverage,
        fresh=fresh or None,
        instances=instances,
    )
    results.check_csv(csv)
    requests = Requests(load_config(config_files or [], flags))
    pairing = pair_up(requests, "compare", target, (baseline, candidate), options.split(suites))
    if pairing.trial:
        console.say(f"This comparison is a trial: {'; '.join(pairing.trial)}.")

    reports = [pairing.path()]
    well = engine.make(reports, config_files or [], flags, dry=dry_run)
    if not dry_run:
        well = well and console.announce(reports, strict=requests.config.strict)
    results.hand_over(reports, None if dry_run else csv)
    raise Exit(0 if well else 1)
