"""A report's identity, and the one place that turns it into a path and back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, cast

from .places import LOCAL_PROFILE, RESULT, TRIAL
from .task import CRITERION

Kind = Literal["suite", "matrix", "compare", "calibrate", "explain", "unit-tests", "watch", "gaps"]

SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "suite": (".json", ".csv", ".svg", ".md"),
    "matrix": (".json", ".csv", ".md"),
    "compare": (".comment.md", ".json", ".csv", ".svg", ".md"),
    "calibrate": (".md",),
    "explain": (".json", ".csv", ".svg", ".md"),
    "unit-tests": (".yaml", ".txt"),
    "watch": (".yaml",),
    "gaps": (".json", ".csv", ".svg", ".md"),
}


@dataclass(frozen=True)
class Report:
    kind: Kind
    profile: str
    name: str
    """Its suite, or several as in `cpu/a+b`. For unit tests, the side that was tested. For a
    watch, a fingerprint of what it watches."""
    sides: str = ""
    """Such as `0.7.1..0.9.0`. A calibration has one."""
    trial: bool = False
    label: str = ""
    """The name that a trial was given."""

    @classmethod
    def at(cls, path: Path | str) -> Self:
        """From the path of its page or of its manifest."""
        trial = Path(path).is_relative_to(TRIAL)
        folder, *rest = Path(path).with_suffix("").relative_to(TRIAL if trial else RESULT).parts
        area = f"{TRIAL.name}/{folder}" if trial else folder
        match rest:
            case ["unit-tests" | "watch" as kind, name]:
                return cls.in_area(area, cast(Kind, kind), name)
            case ["matrix", group, name]:
                return cls.in_area(area, "matrix", f"{group}/{name}")
            case [kind, sides, group, name]:
                return cls.in_area(area, cast(Kind, kind), f"{group}/{name}", sides)
        return cls.in_area(area, "suite", "/".join(rest))

    @classmethod
    def of_gaps(cls, profile: str) -> Self:
        return cls("gaps", profile, "gaps")

    @classmethod
    def in_area(cls, area: str, kind: Kind, name: str, sides: str = "") -> Self:
        trial, _, folder = area.rpartition("/")
        profile, _, label = folder.partition("+")
        return cls(kind, profile, name, sides, bool(trial), label)

    @property
    def area(self) -> str:
        """Its profile's folder below result/."""
        folder = "+".join(filter(None, [self.profile, self.label]))
        return f"{TRIAL.name}/{folder}" if self.trial else self.profile

    @property
    def wildcards(self) -> dict[str, str]:
        """Its parts, by the names that the rules' paths have for them."""
        names = dict.fromkeys(["suite", "suites", "side"], self.name)
        return names | {name: getattr(self, name) for name in ("area", "profile", "kind", "sides")}

    @property
    def suffixes(self) -> tuple[str, ...]:
        """In the order of writing: the page comes last, so that what it links to is there."""
        return SUFFIXES[self.kind]

    def file(self, suffix: str) -> Path:
        kind = "" if self.kind in ("suite", "gaps") else self.kind
        return RESULT / self.area / kind / self.sides / f"{self.name}{suffix}"

    @property
    def page(self) -> Path:
        return self.file(self.suffixes[-1])

    @property
    def manifest(self) -> Path:
        return self.file(".json")

    @property
    def suites(self) -> list[str]:
        group, names = self.name.split("/")
        return [f"{group}/{name}" for name in names.split("+")]

    @property
    def is_of_benches(self) -> bool:
        """Its name is then such as `criterion/a+b`."""
        return self.name.startswith(f"{CRITERION}/")

    @property
    def hidden_folder(self) -> Path | None:
        """The folder that keeps it out of git. A published report has none."""
        if self.trial:
            return TRIAL
        return RESULT / LOCAL_PROFILE if self.profile == LOCAL_PROFILE else None
