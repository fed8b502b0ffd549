"""`compare`, and the two commands that are a comparison of another kind."""

from typing import Annotated

from typer import Argument

from .. import console
from . import next_steps
from .answer import Answer
from .flags import (
    Base,
    Benches,
    Budget,
    Candidate,
    Command,
    Measuring,
    Output,
    Suites,
    Text,
    Verdicts,
    switch,
    value,
)
from .settings import ANY, Settings


class Compare(Output, Verdicts, Benches, Measuring, Command):
    """Say which cases the candidate made slower or faster. Exits 1 on a regression."""

    baseline: Base
    candidate: Candidate = None
    suites: Suites = None

    def execute(self) -> Answer:
        settings = Settings(self, self.suites or [])
        sides = settings.sides(self.baseline, self.candidate)
        asked = settings.pair_up("compare", *sides)
        if asked.trial:
            console.say(f"This comparison is a trial: {'; '.join(asked.trial)}.")
        answer = settings.make(asked)
        if not settings.dry:
            next_steps.after_comparison(asked.report, sides, self)
        return answer


class Explain(Output, Benches, Measuring, Command):
    """Show which functions made a case slower or faster, by default at one thread.

    Name the case with --cases. Of several, it takes the one that changed most. With one
    backend and no candidate, it shows where that backend's time goes.
    """

    baseline: Base
    candidate: Candidate = None
    suites: Suites = None
    budget_s: Budget = None

    def execute(self) -> Answer:
        settings = Settings(self, self.suites or [ANY], threads="1")
        settings.require_a_case()
        settings.update(threshold=None, threshold_of={})  # A change of any size may be explained.
        alone = not (self.candidate or settings.of_benches) and (
            self.baseline in settings.config.all_backends()
        )
        sides = [self.baseline] if alone else settings.sides(self.baseline, self.candidate)
        return settings.make(settings.pair_up("explain", *sides))


class Calibrate(Benches, Measuring, Command):
    """Measure how often this host's verdicts are wrong, by default at one thread. It resumes."""

    side: Annotated[
        Text, Argument(help="A backend or a tenferro source. By default, the pinned one.")
    ] = None
    suites: Annotated[
        list[str] | None, value("By default, small_work's operation rows.", "SUITE", "--suite")
    ] = None
    runs: Annotated[int | None, value("How many comparisons. By default, 20.")] = None
    unpaired: Annotated[
        bool, switch("--unpaired", "Also rate timing all of one side, then all of the other.")
    ] = False
    budget_s: Budget = None

    def execute(self) -> Answer:
        settings = Settings(self, self.suites or [ANY], threads="1")
        if not (self.suites or settings.config.issue or settings.of_benches):
            settings = Settings(self, ["cpu/small_work"], threads="1", cases="section:operations")
        (page,) = settings.make(
            settings.pair_up("calibrate", self.side or settings.config.tenferro)
        ).paths
        return Answer(paths=[page], lines=[] if settings.dry else [page.read_text("utf-8")])
