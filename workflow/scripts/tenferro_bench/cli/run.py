"""`run`"""

from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..jobs import standalone as alone
from ..jobs.announce import announce
from ..model.base import ExitStatus, UserError
from . import options, results, unused
from .settings import Settings


def run(
    suites: Annotated[
        list[str] | None, Argument(metavar="SUITE...", help="Such as cpu/fft, a glob, or `all`.")
    ] = None,
    target: options.Target = None,
    tenferro: options.Tenferro = None,
    features: options.Features = None,
    threads: options.Threads = None,
    backends: options.Backends = None,
    cases: options.Cases = None,
    issue: options.Issue = None,
    effort: Annotated[str | None, Option(help="check (no timing), scan or standard.")] = None,
    samples: Annotated[int | None, Option(help="Timed batches a row.")] = None,
    warmups: Annotated[int | None, Option(help="Warm-up batches a round.")] = None,
    coverage: options.Coverage = None,
    matrix: Annotated[
        bool, Option("--matrix", help="Write the validation matrix, with memory and energy.")
    ] = False,
    fresh: options.Fresh = False,
    instances: options.Instances = None,
    patterns: options.Patterns = None,
    device: options.Device = None,
    reduced: options.Reduced = False,
    slurm: options.Slurm = False,
    standalone: Annotated[
        bool,
        Option("--standalone", help="With this interpreter's libraries: no Snakemake, no network."),
    ] = False,
    config_files: options.ConfigFiles = None,
    csv: options.Csv = None,
    dry_run: options.DryRun = False,
) -> None:
    """Measure what is not stored yet, write the reports and print their paths."""
    names = options.suites_or_issue(suites, issue)
    settings = Settings(
        config_files,
        names,
        target=target,
        tenferro=tenferro,
        features=features,
        threads=threads,
        backends=backends,
        cases=cases,
        issue=issue,
        effort=effort,
        samples=samples,
        warmups=warmups,
        coverage=coverage,
        fresh=fresh,
        instances=instances,
        patterns=patterns,
        device=device,
        reduced=reduced,
        slurm=slurm,
        standalone=standalone,
    )
    results.check_csv(csv)
    requests = settings.requests.select(settings.target, names)
    unused.refuse_in_run(settings.typed, settings.requests.config, requests)
    requests = [request.as_matrix() if matrix else request for request in requests]
    for note in dict.fromkeys(note for request in requests for note in request.notes):
        console.say(note)
    for request in requests:
        if request.trial:
            console.say(f"{request.suite.name} is a trial: {'; '.join(request.trial)}.")

    reports = [request.path() for request in requests]
    for card in dict.fromkeys(r.machine.host.card for r in requests if r.machine.host.card):
        console.say(f"Measuring on {card.name}, {card.uuid}")
    if not settings.requests.config.standalone:
        status = settings.make(reports, dry=dry_run)
    elif dry_run or slurm:
        raise UserError("--standalone has no Snakemake, and so takes neither -n nor --slurm")
    else:
        alone.make(settings.requests, requests)
        status = ExitStatus.OK
    if not dry_run:
        status = status or announce(reports)
    results.hand_over(reports, None if dry_run else csv)
    raise Exit(status)
