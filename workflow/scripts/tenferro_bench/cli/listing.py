"""`list`"""

from typing import Annotated

from typer import Argument

from ..catalog.suites import load_suite, suite_files
from ..report.text import one_line


def list_(suite: Annotated[str | None, Argument(help="Such as cpu/small_work.")] = None) -> None:
    """Print the suites, or one suite's case ids, one a line."""
    names = [case.listing.id for case in load_suite(suite).cases] if suite else suite_files()
    for name in names:
        print(one_line(name))
