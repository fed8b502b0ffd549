"""Plants gaps in tenferro, and exits with 1 unless `gaps` ranks them with the right reasons.

    ./bench run cpu/small_work && .venv/bin/python benchmarks/gaps.py

It needs two CPUs. docs/gaps.md explains each figure.
"""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import released
import yaml
from figures import BENCH, Figure, report
from plants import Plant

from tenferro_bench.ranking.items import TOP
from tenferro_bench.ranking.reasons import COPY, KERNEL, PAGES, PER_CALL, THREADS
from tenferro_bench.selection.requests import Requests

_EAGER = "crates/tenferro-ad/src/eager.rs"
_LOCK = "static LOCK: std::sync::Mutex<u64> = std::sync::Mutex::new(0);"
_SIZE = "{}.shape().iter().product::<usize>()"
_FRESH = f"black_box(vec![1u8; 40 * {_SIZE}]);"
_SLOW = "let mut x = 1.0f64; for _ in 0..{} {{ x = black_box(x) / 1.0000001; }} black_box(x);"

# A plant's kind is the reason that it should get, and its `cases` are one id.
# fmt: off
PLANTS = [
    Plant(PER_CALL, "sin_4", "::sin", _EAGER, "self.run_unary(input, StdTensorOp::Sin)",
          "black_box(vec![input.shape().to_vec(); 1000]);"),
    Plant(PER_CALL, "tril_4", "::tril", _EAGER, "self.run_unary(input, StdTensorOp::Tril { k })",
          f"{_LOCK} for _ in 0..4000 {{ *LOCK.lock().unwrap() += 1; }}"),
    Plant(PAGES, "negative_1048576", "::neg", _EAGER, "self.run_unary(input, StdTensorOp::Neg)",
          _FRESH.format("input")),
    Plant(PAGES, "maximum_1048576", "::maximum", _EAGER,
          'self.run_binary("maximum", lhs, rhs, StdTensorOp::Maximum)', _FRESH.format("lhs")),
    Plant(COPY, "abs_1048576", "::abs", _EAGER, "self.run_unary(input, StdTensorOp::Abs)",
          "for _ in 0..3 { black_box(self.duplicate_value(input)?); }"),
    Plant(COPY, "multiply_1048576", "::mul", _EAGER,
          'self.run_binary("mul", lhs, rhs, StdTensorOp::Mul)',
          "for each in [lhs, rhs, lhs] { "
          "if let Ok(all) = each.value()?.as_slice::<f64>() { black_box(all.to_vec()); } }"),
    Plant(KERNEL, "sum_1048576", "::reduce_sum", _EAGER,
          "input.reduce_sum_in_session(axes, &mut *self.engine)",
          _SLOW.format(_SIZE.format("input"))),
    Plant(KERNEL, "add_1048576", "::add", _EAGER,
          'self.run_binary("add", lhs, rhs, StdTensorOp::Add)', _SLOW.format(_SIZE.format("lhs"))),
    Plant(THREADS, "cos_4_t2", "::cos", _EAGER, "self.run_unary(input, StdTensorOp::Cos)",
          'if std::env::var("OMP_NUM_THREADS").is_ok_and(|count| count != "1") '
          "{ std::thread::spawn(|| ()).join().unwrap(); }"),
]
# fmt: on


def make_project(folder: Path) -> None:
    """One commit has all the plants. The profile `same` has one route under two names."""
    released.make_repository(folder / "tenferro")
    for plant in PLANTS:
        plant.put(folder / "tenferro")
    released.commit(folder / "tenferro", "The plants")
    (suites := folder / "config/suites/cpu").mkdir(parents=True)
    suite = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    same = {"backends": ["tenferro-direct", "tenferro"], "cases": suite["cases"][:-1]}
    targets = {name: {"suites": [f"cpu/{name}"], "threads": 1} for name in ("planted", "same")}
    (suites / "planted.yaml").write_text(yaml.safe_dump(suite), encoding="utf-8")
    (suites / "same.yaml").write_text(yaml.safe_dump(same), encoding="utf-8")
    config = {"tenferro": "./tenferro", "targets": targets, "wait_s": 0}
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")


def ranked(folder: Path, profile: str) -> tuple[list[dict[str, str]], float]:
    """The rows of gaps.csv, and the seconds that `gaps` took once the suite was measured."""

    def ask(*command: str) -> list[dict[str, str]]:
        words = [*BENCH, *command, "--target", profile, "--csv", "-"]
        done = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True)
        assert done.returncode <= 1  # A row that fails is in no item, and so counts as a miss.
        return list(csv.DictReader(done.stdout.splitlines()))

    ask("run", "all")
    start = time.monotonic()
    return ask("gaps"), time.monotonic() - start


def is_found(plant: Plant, row: dict[str, str]) -> bool:
    return int(row["rank"]) <= TOP and row["confirmed"] == "True" and row["reason"] == plant.kind


def figures_in(folder: Path) -> Iterator[Figure]:
    rows, seconds = ranked(folder, "planted")
    found = 0
    for plant in PLANTS:
        own = [r for r in rows if (r["case"], r["backend"]) == (plant.cases, "tenferro-eager")]
        value = "it is in no item"
        if row := max(own, key=lambda each: is_found(plant, each), default=None):
            value = f"{row['regime']} {row['rank']}, {row['reason']}, in `{row['function']}`"
            found += is_found(plant, row)
        yield Figure(f"{plant.cases}, {plant.kind}", value, "", True)
    yield Figure(
        "In the top ten, with the right reason", f"{found} of {len(PLANTS)}", "7", found >= 7
    )
    yield Figure("The time of `gaps`", f"{seconds:.0f} s", "600 s", seconds < 600)
    rows, _ = ranked(folder, "same")
    items = {(row["regime"], row["rank"]): row["confirmed"] == "True" for row in rows}
    value = f"{sum(items.values())} confirmed, of {len(items)} items"
    yield Figure("One backend against itself", value, "0 confirmed", not any(items.values()))


def figures(_: Requests) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        make_project(Path(scratch))
        yield from figures_in(Path(scratch))


if __name__ == "__main__":
    sys.exit(report(figures))
