"""`run`"""

from typing import Annotated

from typer import Argument

from .. import console
from ..model.text import distinct
from ..workflow.budget import run_within
from . import unused
from .answer import Answer
from .flags import Command, Measuring, Output, Text, switch, value
from .settings import Settings


class Run(Output, Measuring, Command):
    """Measure what is not stored yet, write the reports and print their paths."""

    suites: Annotated[
        list[str] | None,
        Argument(metavar="SUITE...", help="Such as cpu/fft, a glob, FILE.yaml or `all`."),
    ] = None
    effort: Annotated[Text, value("check (no timing), scan or standard.")] = None
    samples: Annotated[int | None, value("Timed batches per row.")] = None
    warmups: Annotated[int | None, value("Warm-up batches per round.")] = None
    wait_s: Annotated[
        float | None, value("The longest that a job waits for a quiet core.", "SECONDS", "--wait")
    ] = None
    retry_disturbed: Annotated[
        bool, switch("--retry-disturbed", "Measure again the rows that met no quiet core.")
    ] = False
    paired: Annotated[
        bool, switch("--paired", "Measure all backends in turns, for closer ratios.")
    ] = False
    precision: Annotated[
        float | None, value("With --paired, how close each ratio's interval should be.", "PERCENT")
    ] = None
    budget_s: Annotated[
        float | None,
        value(
            "With --paired, how long further rounds may take, and with --standalone, the run.",
            "SECONDS",
            "--budget",
        ),
    ] = None
    matrix: Annotated[
        bool, switch("--matrix", "Write the validation matrix, with memory and energy.")
    ] = False
    standalone: Annotated[
        bool, switch("--standalone", "With this interpreter's libraries: no Snakemake, no network.")
    ] = False
    default_suites: Annotated[Text, value("The suites to take if none is named.", "GLOB")] = None

    def execute(self) -> Answer:
        settings = Settings(self, self.suites or (self.default_suites or "").split())
        requests = settings.requests.select(settings.target, settings.suites)
        requests = [request.as_matrix() if self.matrix else request for request in requests]
        unused.refuse_in_run(settings.typed, settings.config, requests)
        for note in distinct(note for request in requests for note in request.notes):
            console.say(note)
        for request in requests:
            if request.trial:
                console.say(f"{request.suite.name} is a trial: {'; '.join(request.trial)}.")
        for card in distinct(r.machine.host.card for r in requests if r.machine.host.card):
            console.say(f"Measuring on {card.name}, {card.uuid}")
        if self.budget_s and not (settings.config.paired or self.dry_run or self.slurm):
            status, reports = run_within(self.budget_s, settings.requests, requests)
            return Answer.of(status, *reports)
        if self.budget_s and self.standalone and settings.config.paired:
            console.say(
                "warning: with --paired, --budget limits only the further rounds. "
                "The run may take longer, and writes no archive"
            )
        return settings.make(*requests)
