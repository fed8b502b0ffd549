"""Draws a differential flame graph."""

from ..analysis.findings import Finding
from ..build.profilers import Inferno
from .causes import folded
from .explain import Profile

_PER_NS = 1000
"""inferno takes whole numbers."""


def flame_graph(profile: Profile, finding: Finding, inferno: Inferno) -> str:
    """It has the slower side's shape, since a function that a side lacks has no width there."""
    scale = _PER_NS * finding.times_ns[0] / profile.explanation.totals[0]
    faster, lines = finding.verdict == "faster", []
    for names, counts in folded(profile.sides).items():
        before, after = (round(scale * count) for count in (counts[::-1] if faster else counts))
        lines.append(f"{';'.join(name.replace(';', ',') for name in names)} {before} {after}\n")
    side = "baseline" if faster else "candidate"
    options = [
        f"--title=The {side}'s calls",
        "--subtitle=Red costs more in the candidate, and blue less",
        "--countname=ns",
        f"--factor={1 / _PER_NS}",
        "--width=1400",
    ]
    return inferno.draw("".join(lines), [*options, "--negate"] if faster else options)
