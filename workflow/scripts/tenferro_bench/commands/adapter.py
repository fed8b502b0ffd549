"""`adapter`"""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument

from ..model.base import ExitStatus, Negative, Stop
from ..model.manifest import Entry
from ..model.places import BUNDLED
from ..model.text import counted, grouped, one_line
from ..store import manifests
from ..workflow import engine
from .answer import Answer
from .flags import Command, Features, SourceFlags, Text
from .settings import Settings

CONFORMANCE = BUNDLED / "workflow/workers/conformance.yaml"
_BACKENDS = "tenferro,tenferro-direct,tenferro-eager,tenferro-trace"
_NO_FAULT = ("ok", "unsupported")


class Adapter(SourceFlags, Command):
    """Check an adapter against a source: whether each family compiles, and passes its checks."""

    adapter: Annotated[
        Text,
        Argument(metavar="ADAPTER", help="A folder, or a shipped one. By default, rust.adapter."),
    ] = None
    features: Features = None

    def execute(self) -> Answer:
        defaults = {"effort": "check", "threads": "1", "backends": _BACKENDS}
        settings = Settings(self, [str(CONFORMANCE)], **defaults)
        settings.update(fresh=True)  # A reused row would name the build that it was measured on.
        rust = settings.config.rust  # Once adapters are named, any release is tried.
        settings.update(
            rust=rust.model_copy(
                update={"adapter": (self.adapter,) if self.adapter else rust.adapter}
            )
        )
        (request,) = settings.requests.select(settings.target, settings.suites)
        engine.make(settings.requests, [request])

        entries = manifests.entries_of(manifests.read_manifest(request.report.manifest))
        build, first = entries[0].run.build, entries[0].row
        assert build
        if not build.adapter:  # No worker was made, so every row has the same reason.
            raise Stop(first.reason) if first.status == "unavailable" else Negative(first.reason)
        lines = [one_line(f"The adapter {build.adapter} on tenferro {build.source.describe()}:")]
        families = grouped(entries, lambda each: each.row.task.family)
        width = max(map(len, families))
        for family, own in sorted(families.items()):
            error = build.broken.get(family)
            lines.append(f"  {family:{width}}  {'does not compile' if error else _outcome(own)}")
            lines += (f"      {one_line(line)}" for line in (error or "").splitlines())
        passed = all(entry.row.status in _NO_FAULT for entry in entries)
        status = ExitStatus.OK if passed and not build.broken else ExitStatus.NEGATIVE
        return Answer(status, [request.report.page], lines=lines)


def _outcome(entries: Sequence[Entry]) -> str:
    statuses = [entry.row.status for entry in entries]
    tally = f"{statuses.count('ok')} of {counted(len(statuses), 'row')} passed"
    if lacking := statuses.count("unsupported"):
        tally += f", {lacking} unsupported"
    if bad := next((e for e in entries if e.row.status not in _NO_FAULT), None):
        return one_line(
            f"compiles, and fails: {tally}. {bad.case.id} on {bad.backend}: {bad.row.reason}"
        )
    return f"compiles and passes: {tally}"
