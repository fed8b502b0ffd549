"""`list`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..catalog.config import load_config
from ..catalog.suites import is_suite_file, load_suite, name_of_file, suite_files
from ..views.text import one_line
from . import options
from .options import Flags


@options.takes("Config", but=["target", "tenferro"])
def list_(
    flags: Flags,
    suite: Annotated[str | None, Argument(help="Such as cpu/small_work, or FILE.yaml.")] = None,
) -> None:
    """Print the suites, or one suite's case ids, one per line."""
    files = [Path(suite).expanduser()] if suite and is_suite_file(Path(suite)) else []
    config = load_config(flags["config_files"] or [], {"suite_files": files} if files else {})
    if suite:
        cases = load_suite(name_of_file(files[0]) if files else suite, config).cases
        names = [case.listing.id for case in cases]
    else:
        names = list(suite_files(config.suite_files))
    for name in names:
        print(one_line(name))
