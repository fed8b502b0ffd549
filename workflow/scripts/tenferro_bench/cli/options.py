"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..model.base import UserError
from .repeats import LIST

Target = Annotated[
    str | None, Option(metavar="PROFILE", help="One of targets.yaml. By default, local.")
]
Tenferro = Annotated[
    str | None,
    Option(metavar="SOURCE", help="A release (0.9.0), a checkout's PATH, PATH@REV or GIT_URL@REV."),
]
ConfigFiles = Annotated[
    list[Path] | None,
    Option("--config-file", metavar="FILE", help="More config, in YAML. May be repeated."),
]
Csv = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also write the result's rows here, or with - to stdout."),
]
Features = Annotated[str | None, Option(metavar=LIST, help="tenferro's features.")]
Threads = Annotated[str | None, Option(metavar=LIST, help="Thread counts.")]
Backends = Annotated[str | None, Option(metavar=LIST, help="Only these backends.")]
Cases = Annotated[
    str | None,
    Option(
        metavar=LIST, help="Only the cases with these ids or globs, or section:KEY or group:KEY."
    ),
]
Coverage = Annotated[str | None, Option(help="quick or full.")]
Fresh = Annotated[bool, Option("--fresh", help="Measure again what is stored.")]
Instances = Annotated[
    str | None, Option(metavar="DIR", help="A folder of einsum instances, for cpu/einsum.")
]
Patterns = Annotated[
    str | None, Option(metavar="FILE", help="A file of patterns, for cpu/permutation.")
]
Issue = Annotated[
    str | None, Option(metavar=LIST, help="Only the cases of these tenferro issues, in any suite.")
]
Device = Annotated[
    str | None, Option(metavar="cpu", help="Try a GPU suite on the CPU device, as a trial.")
]
Reduced = Annotated[bool, Option("--reduced", help="Take the GPU suites' small sizes.")]
Slurm = Annotated[bool, Option("--slurm", help="Measure on the nodes of a Slurm cluster.")]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="Only show the plan.")]
Suites = Annotated[
    list[str] | None,
    Option("--suite", metavar="SUITE", help="Such as cpu/small_work, or `all`. May be repeated."),
]


def split(lists: list[str]) -> list[str]:
    return [word.strip() for words in lists for word in words.split(",") if word.strip()]


def suites_or_issue(suites: list[str] | None, issue: str | None) -> list[str]:
    if not (suites or issue):
        raise UserError("name a suite, such as cpu/small_work or `all`, or give --issue")
    return split(suites or ["all"])


def given(**flags: object) -> dict[str, str]:
    """The flags that were set, as config keys."""
    return {
        key: str(value) for key, value in flags.items() if value is not None and value is not False
    }
