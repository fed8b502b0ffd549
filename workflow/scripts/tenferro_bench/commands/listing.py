"""`list`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import console
from ..catalog.config import load_config
from ..catalog.suites import is_suite_file, load_suite, name_of_file, refuse_misnamed, suite_files
from ..model.base import ExitStatus, UserError
from ..model.places import as_typed
from ..model.text import counted, one_line
from .answer import Answer
from .flags import Benches, Command, Features, SourceFlags, Text, spelt
from .settings import Settings


class List(Benches, SourceFlags, Command):
    """Print the suites, or the ids of a suite or of benches, one per line."""

    uses_the_cache = False
    suite: Annotated[Text, Argument(help="Such as cpu/small_work, or FILE.yaml.")] = None
    features: Features = None

    def execute(self) -> Answer:
        if self.bench:
            return _list_benches(Settings(self, [self.suite] if self.suite else []))
        if unused := [name for name in self.given() if name not in ("suite", "config_files")]:
            raise UserError(f"{spelt(unused[0])} would have no effect without --bench")
        return Answer(lines=list(map(one_line, _names(self.suite, self.config_files or []))))


def _names(suite: str | None, config_files: list[Path]) -> list[str]:
    files = [as_typed(suite)] if suite and is_suite_file(as_typed(suite)) else []
    config = load_config(config_files, {"suite_files": files} if files else {})
    if not suite:
        refuse_misnamed()
        return list(suite_files(config.suite_files))
    return [
        case.listing.id
        for case in load_suite(name_of_file(files[0]) if files else suite, config).cases
    ]


def _list_benches(settings: Settings) -> Answer:
    """Each target's name goes to stderr, so that stdout has only what --cases takes."""
    built, statuses = settings.build_benches(), {ExitStatus.OK}
    assert built  # `list` has no dry run.
    for note in built.notes:
        console.say(one_line(f"{note}."))
    for name, result in built.targets.items():
        bench, failure = result.sides[0].bench, result.sides[0].failure
        ids = (bench and bench.ids) or ()
        console.say(f"{name}: {counted(len(ids), 'id')}")
        for each in ids:
            print(one_line(each.listed), flush=True)
        if problem := failure.reason if failure else bench and bench.stopped:
            console.error(f"{name}: {problem}")
            unavailable = failure and failure.status == "unavailable"
            statuses.add(ExitStatus.UNFINISHED if unavailable else ExitStatus.NEGATIVE)
    return Answer(max(statuses))
