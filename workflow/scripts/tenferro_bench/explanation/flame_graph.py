"""Draws a flame graph, which for two sides is differential."""

from ..analysis.findings import Finding
from ..build.profilers import Inferno
from .causes import folded
from .explain import Profile

_PER_NS = 1000
"""inferno takes whole numbers."""


def flame_graph(profile: Profile, finding: Finding, inferno: Inferno) -> str:
    """It has the slower side's shape, since a function that a side lacks has no width there."""
    scale, only = (
        _PER_NS * profile.explanation.ns_per_count(finding.times_ns),
        profile.explanation.only,
    )
    faster, lines = finding.verdict == "faster" and only is None, []
    for names, counts in folded(profile.sides).items():
        widths = (str(round(scale * count)) for count in (counts[::-1] if faster else counts))
        lines.append(f"{';'.join(name.replace(';', ',') for name in names)} {' '.join(widths)}\n")
    options = ["--countname=ns", f"--factor={1 / _PER_NS}", "--width=1400"]
    if only is None:
        options.append(f"--title=The {'baseline' if faster else 'candidate'}'s calls")
        options.append("--subtitle=Red costs more in the candidate, and blue less")
    else:
        options.append("--title=Where the time goes")
    return inferno.draw("".join(lines), [*options, "--negate"] if faster else options)
