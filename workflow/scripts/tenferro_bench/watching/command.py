"""`watch`: one pass of the nightly job."""

from dataclasses import replace
from typing import Annotated, cast

from ..catalog.config import load_config
from ..commands.answer import Answer
from ..commands.flags import Benches, Command, Selection, Suites, Text, Threshold, value
from ..commands.settings import Settings
from ..model.base import UserError


class Watch(Benches, Selection, Command):
    """Judge a branch's new commits, find the cause of each slowdown, and write the site.

    It is meant for cron, a timer or Actions. Exits 1 if it found a new regression.
    """

    suites: Suites = None
    branch: Annotated[Text, value("By default, the revision in --repo, or HEAD.", "NAME")] = None
    anchor: Annotated[
        Text, value("What to find creep against. By default, the latest tag.", "REV")
    ] = None
    budget: Annotated[
        float | None, value("For the whole pass. By default, five hours.", "SECONDS")
    ] = None
    threshold: Threshold = None

    def execute(self) -> Answer:
        from .one_pass import run_pass  # SciPy would slow every other command.

        own = {"branch": self.branch, "anchor": self.anchor, "budget_s": self.budget}
        watching = load_config(self.config_files or [], {"watch": own}).watch
        if self.suites or self.bench or self.issue:
            return run_pass(Settings(self, self.suites or []), watching)
        if watching.suites and watching.bench:
            raise UserError("watch: give `suites` or `bench`, not both")
        flags = replace(self, bench=cast(Text, watching.bench))
        return run_pass(Settings(flags, watching.suites or []), watching)
