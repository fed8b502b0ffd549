"""The flags that several commands share. A command inherits the groups that it takes.

Most flags are config keys, and one that was not given is None or False.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, dataclass_transform

from typer import Argument, Option

from .answer import Answer

LIST = "A,B"
"""The metavar of an option that takes several values, with commas between them."""


def value(help_text: str, metavar: str | None = None, *names: str, panel: str | None = None) -> Any:
    return Option(*names, metavar=metavar, help=help_text, rich_help_panel=panel)


def switch(name: str, help_text: str, panel: str | None = None) -> Any:
    return Option(name, help=help_text, rich_help_panel=panel)


_config = partial(value, panel="Config")
_selection = partial(value, panel="Selection")
_verdicts = partial(value, panel="Verdicts")

Text = str | None
Base = Annotated[
    str,
    Argument(
        metavar="BASE",
        help="A backend's name, a tenferro source, or a revision of the one in --repo.",
    ),
]
Candidate = Annotated[Text, Argument(help="Likewise. Or give both as BASE..CANDIDATE.")]
Suites = Annotated[
    list[str] | None,
    value("Such as cpu/fft, FILE.yaml or `all`. May be repeated.", "SUITE", "--suite"),
]
Features = Annotated[Text, _selection("tenferro's features, or with --bench the package's.", LIST)]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="Only show the plan.")]
Threshold = Annotated[Text, _verdicts("The smallest slowdown that matters.", "PERCENT")]
Causes = Annotated[
    bool, switch("--explain", "Add the functions behind the largest slowdowns.", "Verdicts")
]
Budget = Annotated[
    float | None, _verdicts("The longest that confirming may take.", "SECONDS", "--budget")
]


@dataclass_transform(kw_only_default=True)
class Flags:
    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)

    def given(self) -> dict[str, Any]:
        """By name, the flags and arguments that have a value."""
        return {
            name: own for name, own in vars(self).items() if own is not None and own is not False
        }


class Command(Flags):
    uses_the_cache: ClassVar[bool] = True
    """False if it needs nothing that `clean` removes."""

    def execute(self) -> Answer:
        raise NotImplementedError


class SourceFlags(Flags):
    tenferro: Annotated[
        Text,
        _config(
            "A release (0.9.0), a checkout's PATH, PATH@REV or GIT_URL@REV.",
            "SOURCE",
            "--tenferro",
            "--repo",
        ),
    ] = None
    config_files: Annotated[
        list[Path] | None, _config("More config. May be repeated.", "FILE", "--config-file")
    ] = None


class ProfileFlags(SourceFlags):
    target: Annotated[Text, _config("One of targets.yaml. By default, local.", "PROFILE")] = None


class Inputs(ProfileFlags):
    features: Features = None
    instances: Annotated[
        Text, _selection("A folder of einsum instances, for cpu/einsum.", "DIR")
    ] = None
    patterns: Annotated[Text, _selection("A file of patterns, for cpu/permutation.", "FILE")] = None
    device: Annotated[Text, _selection("Try a GPU suite on the CPU device, as a trial.", "cpu")] = (
        None
    )
    reduced: Annotated[
        bool, switch("--reduced", "Take the GPU suites' small sizes.", "Selection")
    ] = False


class Selection(Inputs):
    threads: Annotated[Text, _selection("Thread counts.", LIST)] = None
    backends: Annotated[Text, _selection("Only these backends.", LIST)] = None
    cases: Annotated[
        Text, _selection("Only the cases with these ids or globs, section:KEY or group:KEY.", LIST)
    ] = None
    exclude: Annotated[Text, _selection("Leave out these cases, named as for --cases.", LIST)] = (
        None
    )
    issue: Annotated[
        Text, _selection("Only the cases of these tenferro issues, in any suite.", LIST)
    ] = None
    coverage: Annotated[Text, _selection("quick or full.")] = None
    name: Annotated[
        Text,
        _selection("Keep the report as a trial of this name, which no other replaces.", "NAME"),
    ] = None


class Measuring(Selection):
    fresh: Annotated[bool, switch("--fresh", "Measure again what is stored.", "Execution")] = False
    fresh_backends: Annotated[
        Text, value("Measure again what these backends have stored.", LIST, panel="Execution")
    ] = None
    slurm: Annotated[
        bool, switch("--slurm", "Measure on the nodes of a Slurm cluster.", "Execution")
    ] = False
    dry_run: DryRun = False


class Benches(Flags):
    bench: Annotated[
        Text,
        value(
            "In place of a suite, the repository's own criterion targets: each a name, "
            "PACKAGE/TARGET or a glob.",
            LIST,
            panel="Benches",
        ),
    ] = None
    no_default_features: Annotated[
        bool, switch("--no-default-features", "With --bench, as for cargo.", "Benches")
    ] = False


class Verdicts(Flags):
    reference: Annotated[Text, _verdicts("Also show this backend's times.", "BACKEND")] = None
    strict: Annotated[
        bool, switch("--strict", "Exit 1 on an inconclusive row too.", "Verdicts")
    ] = False
    explain: Causes = False
    threshold: Threshold = None
    budget_s: Budget = None


class Output(Flags):
    csv: Annotated[Path | None, value("Also write the rows here, or with - to stdout.", "FILE")] = (
        None
    )


def spelt(name: str) -> str:
    """As a user types the flag."""
    words = name.removesuffix("_s").replace("config_files", "config_file")
    return "--" + words.replace("_", "-")
