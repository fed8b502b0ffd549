"""Plants slowdowns in tenferro and in prost, and exits with 1 unless `explain` finds their causes.

    ./bench run cpu/small_work && .venv/bin/python benchmarks/causes.py

It takes about half an hour, mostly to compile. docs/explaining.md explains each figure.
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import plants
import released
from figures import BENCH, Figure, report
from plants import Plant

from tenferro_bench.selection.requests import Requests

SIZES = (1.05, 1.20)
SUITE = Path(__file__).with_name("plants.yaml").absolute()


@dataclass(frozen=True)
class Repository:
    folder: Path
    source_of_cases: Sequence[str]

    def ask(self, command: str, sides: Sequence[str], cases: str) -> list[dict[str, str]]:
        chosen = ["--repo", str(self.folder), *self.source_of_cases, "--cases", cases]
        done = subprocess.run(
            [*BENCH, command, *sides, *chosen, "--csv", "-"],
            cwd=self.folder.parent,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert done.returncode <= 1
        return list(csv.DictReader(done.stdout.splitlines()))

    def figure(self, plant: Plant, sides: Sequence[str]) -> Figure:
        """On the case whose slowdown is nearest to 10%. It is chosen before any is explained."""
        rows = [row for row in self.ask("compare", sides, plant.cases) if row["ratio"]]
        row = min(rows, key=lambda each: abs(float(each["ratio"]) - 1.1))
        name, ratio = f"{self.folder.name}, {plant.kind}", float(row["ratio"])
        if not (row["verdict"] == "slower" and SIZES[0] <= ratio <= SIZES[1]):
            return Figure(
                name, f"no case is 5 to 20% slower; {row['case']}: {ratio - 1:+.1%}", "", False
            )
        first, *_ = self.ask("explain", sides, row["case"]) or [
            {"function": "nothing", "method": ""}
        ]
        value = f"{row['case']}, {ratio - 1:+.1%}: `{first['function']}`, by {first['method']}"
        return Figure(name, value, plant.culprit, first["function"].endswith(plant.culprit))

    def against_itself(self, cases: Sequence[str]) -> Figure:
        blamed = sum(len(self.ask("explain", ["HEAD", "HEAD"], case)) for case in cases)
        value = f"{blamed} functions listed in {len(cases)} cases"
        return Figure(f"{self.folder.name} against itself", value, "0", not blamed)


def figures_of_prost(scratch: Path) -> Iterator[Figure]:
    prost = Repository(scratch / "prost", ["--bench", "varint"])
    dependency = plants.make_prost(prost.folder)
    for plant in plants.IN_PROST:
        released.git(prost.folder, "checkout", "--quiet", "--detach", "first")
        if plant.in_the_dependency:
            plant.put(dependency)
            released.commit(dependency, plant.kind)
            plants.take_head_of(dependency, prost.folder)
        else:
            plant.put(prost.folder)
        released.commit(prost.folder, plant.kind)
        yield prost.figure(plant, ["first", "HEAD"])
    yield prost.against_itself(
        ["varint/mixed/encode", "varint/mixed/decode", "varint/small/decode"]
    )


def figures_of_tenferro(scratch: Path) -> Iterator[Figure]:
    """One commit has all the plants, since each commit takes two builds."""
    tenferro = Repository(scratch / "tenferro", ["--suite", str(SUITE)])
    released.make_repository(tenferro.folder)
    for plant in plants.IN_TENFERRO:
        plant.put(tenferro.folder)
    released.commit(tenferro.folder, "The plants")
    yield from (tenferro.figure(plant, ["HEAD~1", "HEAD"]) for plant in plants.IN_TENFERRO)
    yield tenferro.against_itself(["solve_4", "plan_4", "add_4"])


def figures(_: Requests) -> Iterator[Figure]:
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        for of_one in (figures_of_prost, figures_of_tenferro):
            for figure in of_one(Path(scratch)):
                planted = "against itself" not in figure.name
                found += [figure.met] if planted and figure.target else []
                yield Figure(figure.name, figure.value, "", True) if planted else figure
    met = len(found) >= 10 and sum(found) >= 0.8 * len(found)
    yield Figure("The culprit is first", f"{sum(found)} of {len(found)}", "80% of at least 10", met)


if __name__ == "__main__":
    sys.exit(report(figures))
