"""`compare`"""

from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..jobs.announce import announce
from ..jobs.pairing import pair_up
from . import options, results, unused
from .settings import Settings

_SIDE = "A backend's name, a tenferro source, or a revision of the one in --tenferro."


def compare(
    baseline: Annotated[str, Argument(metavar="BASE", help=_SIDE)],
    candidate: Annotated[str, Argument(help="Likewise.")],
    suites: options.Suites = None,
    reference: Annotated[
        str | None, Option(metavar="BACKEND", help="Also show this backend's times.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit 1 on an inconclusive row too.")] = False,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="The longest that confirming may take.")
    ] = None,
    target: options.Target = None,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    threads: options.Threads = None,
    backends: options.Backends = None,
    cases: options.Cases = None,
    issue: options.Issue = None,
    coverage: options.Coverage = None,
    fresh: options.Fresh = False,
    instances: options.Instances = None,
    patterns: options.Patterns = None,
    device: options.Device = None,
    reduced: options.Reduced = False,
    slurm: options.Slurm = False,
    config_files: options.ConfigFiles = None,
    csv: options.Csv = None,
    dry_run: options.DryRun = False,
) -> None:
    """Say which cases the candidate made slower or faster. Exits 1 on a regression."""
    names = options.suites_or_issue(suites, issue)
    settings = Settings(
        config_files,
        names,
        target=target,
        baseline=baseline,
        candidate=candidate,
        reference=reference,
        strict=strict,
        budget_s=budget,
        tenferro=tenferro,
        features=features,
        threads=threads,
        backends=backends,
        cases=cases,
        issue=issue,
        coverage=coverage,
        fresh=fresh,
        instances=instances,
        patterns=patterns,
        device=device,
        reduced=reduced,
        slurm=slurm,
    )
    results.check_csv(csv)
    requests = settings.requests
    pairing = pair_up(requests, "compare", settings.target, (baseline, candidate), names)
    unused.refuse_in_comparison(settings.typed, requests.config, pairing)
    if pairing.trial:
        console.say(f"This comparison is a trial: {'; '.join(pairing.trial)}.")

    reports = [pairing.path()]
    status = settings.make(reports, dry=dry_run)
    if not dry_run:
        status = status or announce(reports, strict=requests.config.strict)
    results.hand_over(reports, None if dry_run else csv)
    raise Exit(status)
