"""The flags that several commands share. Each group is declared once, here."""

import copy
import functools
import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from ..model.places import as_typed
from .repeats import LIST

Flags = dict[str, Any]
"""By name. Most are config keys, and one that was not given is None or False."""

Suites = Annotated[
    list[str] | None,
    Option(
        "--suite", metavar="SUITE", help="Such as cpu/fft, FILE.yaml or `all`. May be repeated."
    ),
]
SIDE = "A backend's name, a tenferro source, or a revision of the one in --repo."
Candidate = Annotated[str | None, Argument(help="Likewise. Or give both as BASE..CANDIDATE.")]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="Only show the plan.")]


def _value(help_text: str, metavar: str | None = None) -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=help_text)], None


def _switch(name: str, help_text: str) -> Any:
    return Annotated[bool, Option(name, help=help_text)], False


_GROUPS: dict[str, dict[str, Any]] = {
    "Config": {
        "target": _value("One of targets.yaml. By default, local.", "PROFILE"),
        "tenferro": (
            Annotated[
                str | None,
                Option(
                    "--tenferro",
                    "--repo",
                    metavar="SOURCE",
                    help="A release (0.9.0), a checkout's PATH, PATH@REV or GIT_URL@REV.",
                ),
            ],
            None,
        ),
        "config_files": (
            Annotated[
                list[Path] | None,
                Option("--config-file", metavar="FILE", help="More config. May be repeated."),
            ],
            None,
        ),
    },
    "Selection": {
        "features": _value("tenferro's features, or with --bench the package's.", LIST),
        "threads": _value("Thread counts.", LIST),
        "backends": _value("Only these backends.", LIST),
        "cases": _value("Only the cases with these ids or globs, section:KEY or group:KEY.", LIST),
        "exclude": _value("Leave out these cases, named as for --cases.", LIST),
        "issue": _value("Only the cases of these tenferro issues, in any suite.", LIST),
        "coverage": _value("quick or full."),
        "instances": _value("A folder of einsum instances, for cpu/einsum.", "DIR"),
        "patterns": _value("A file of patterns, for cpu/permutation.", "FILE"),
        "device": _value("Try a GPU suite on the CPU device, as a trial.", "cpu"),
        "reduced": _switch("--reduced", "Take the GPU suites' small sizes."),
    },
    "Benches": {
        "bench": _value(
            "In place of a suite, the repository's own criterion targets: each a name, "
            "PACKAGE/TARGET or a glob.",
            LIST,
        ),
        "no_default_features": _switch("--no-default-features", "With --bench, as for cargo."),
    },
    "Execution": {
        "name": _value("Keep the report as a trial of this name, which no other replaces.", "NAME"),
        "fresh": _switch("--fresh", "Measure again what is stored."),
        "fresh_backends": _value("Measure again what these backends have stored.", LIST),
        "slurm": _switch("--slurm", "Measure on the nodes of a Slurm cluster."),
        "dry_run": (DryRun, False),
    },
    "Verdicts": {
        "reference": _value("Also show this backend's times.", "BACKEND"),
        "strict": _switch("--strict", "Exit 1 on an inconclusive row too."),
        "explain": _switch("--explain", "Add the functions behind the largest slowdowns."),
        "threshold": _value("The smallest slowdown that matters.", "PERCENT"),
        "budget_s": (
            Annotated[
                float | None,
                Option("--budget", metavar="SECONDS", help="The longest that confirming may take."),
            ],
            None,
        ),
    },
    "Output": {
        "csv": (
            Annotated[
                Path | None,
                Option(metavar="FILE", help="Also write the rows here, or with - to stdout."),
            ],
            None,
        ),
    },
}
MEASURING = ("Config", "Selection", "Execution")


def takes(*groups: str, but: Collection[str] = ()) -> Callable[[Callable[..., None]], Any]:
    """Gives a command these groups of flags. It gets their values as its first argument."""
    shared = [
        _parameter(group, name, *flag)
        for group in groups
        for name, flag in _GROUPS[group].items()
        if name not in but
    ]

    def decorate(command: Callable[..., None]) -> Any:
        @functools.wraps(command)
        def call(**given: object) -> None:
            flags = {each.name: given.pop(each.name) for each in shared}
            if (csv := flags.get("csv")) and str(csv) != "-":
                flags["csv"] = as_typed(str(csv))
            command(flags, **given)

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared]
        vars(call)["__signature__"] = inspect.Signature(parameters)
        call.__annotations__ = {each.name: each.annotation for each in parameters}
        return call

    return decorate


def _parameter(group: str, name: str, annotation: Any, default: object) -> inspect.Parameter:
    kind, option = get_args(annotation)
    (option := copy.copy(option)).rich_help_panel = group
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def given(flags: Flags) -> Flags:
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }


def spelt(name: str) -> str:
    """As a user types the flag."""
    words = name.removesuffix("_s").replace("config_files", "config_file")
    return "--" + words.replace("_", "-")
