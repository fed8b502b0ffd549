"""`run`"""

from typing import Annotated

from typer import Argument, Exit, Option

from .. import console
from ..model.base import UserError
from ..report.terminal import announce
from . import options, unused
from .options import Flags
from .settings import Settings
from .standalone import make_alone


@options.takes(*options.MEASURING, "Output")
def run(
    flags: Flags,
    suites: Annotated[
        list[str] | None,
        Argument(metavar="SUITE...", help="Such as cpu/fft, a glob, FILE.yaml or `all`."),
    ] = None,
    effort: Annotated[str | None, Option(help="check (no timing), scan or standard.")] = None,
    samples: Annotated[int | None, Option(help="Timed batches per row.")] = None,
    warmups: Annotated[int | None, Option(help="Warm-up batches per round.")] = None,
    wait_s: Annotated[
        float | None,
        Option("--wait", metavar="SECONDS", help="The longest that a job waits for a quiet core."),
    ] = None,
    retry_disturbed: Annotated[
        bool, Option("--retry-disturbed", help="Measure again the rows that met no quiet core.")
    ] = False,
    paired: Annotated[
        bool, Option("--paired", help="Measure all backends in turns, for closer ratios.")
    ] = False,
    precision: Annotated[
        float | None,
        Option(metavar="PERCENT", help="With --paired, how close each ratio's interval should be."),
    ] = None,
    budget_s: Annotated[
        float | None,
        Option(
            "--budget", metavar="SECONDS", help="With --paired, how long further rounds may take."
        ),
    ] = None,
    matrix: Annotated[
        bool, Option("--matrix", help="Write the validation matrix, with memory and energy.")
    ] = False,
    standalone: Annotated[
        bool,
        Option("--standalone", help="With this interpreter's libraries: no Snakemake, no network."),
    ] = False,
) -> None:
    """Measure what is not stored yet, write the reports and print their paths."""
    own: Flags = {
        "effort": effort,
        "samples": samples,
        "warmups": warmups,
        "standalone": standalone,
        "wait_s": wait_s,
        "retry_disturbed": retry_disturbed,
        "paired": paired,
        "precision": precision,
        "budget_s": budget_s,
    }
    settings = Settings(flags | own, suites or [])
    requests = settings.requests.select(settings.target, settings.suites)
    requests = [request.as_matrix() if matrix else request for request in requests]
    unused.refuse_in_run(settings.typed, settings.config, requests)
    for note in dict.fromkeys(note for request in requests for note in request.notes):
        console.say(note)
    for request in requests:
        if request.trial:
            console.say(f"{request.suite.name} is a trial: {'; '.join(request.trial)}.")
    for card in dict.fromkeys(r.machine.host.card for r in requests if r.machine.host.card):
        console.say(f"Measuring on {card.name}, {card.uuid}")

    reports = [request.report for request in requests]
    if not settings.config.standalone:
        status = settings.make(reports)
    elif settings.dry or settings.requests.cluster:
        raise UserError("--standalone has no Snakemake, and so takes neither -n nor --slurm")
    else:
        status = announce(reports, make_alone(settings.requests, reports))
    settings.print_paths(reports)
    raise Exit(status)
