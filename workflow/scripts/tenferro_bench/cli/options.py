"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Target = Annotated[str, Option(metavar="PROFILE", help="The target profile: see targets.yaml.")]
Tenferro = Annotated[
    str | None,
    Option(metavar="SOURCE", help="A release (0.9.0), a checkout's PATH, PATH@REV or GIT_URL@REV."),
]
ConfigFiles = Annotated[
    list[Path] | None,
    Option("--config-file", metavar="FILE", help="More config, in YAML. May be repeated."),
]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Also write the result's rows here.")]


def given(**flags: object) -> dict[str, str]:
    """The flags that were set, as config keys."""
    return {key: str(value) for key, value in flags.items() if value is not None}
