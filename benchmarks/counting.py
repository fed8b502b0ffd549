"""Whether the counting allocator moves a bench's times: `python benchmarks/counting.py`.

The baseline names the system's allocator, and so is not counted. The candidate gets ours.
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import released
from figures import BENCH, Figure, report

from tenferro_bench.model.text import change_within
from tenferro_bench.selection.requests import Requests

_OWN_ALLOCATOR = "#[global_allocator] static OWN: std::alloc::System = std::alloc::System;"
_FILES = {
    "Cargo.toml": """
        package = { name = "counted", version = "1.0.0", edition = "2024" }
        dev-dependencies = { criterion = "0.5" }
        bench = [{ name = "all", harness = false }]
    """,
    "benches/all.rs": """
        use counted::*;
        fn all(c: &mut criterion::Criterion) {
            c.bench_function("one box", |b| b.iter(one_box));
            c.bench_function("100 short strings", |b| b.iter(strings));
            c.bench_function("sorting 1,000 numbers", |b| b.iter(sorted));
        }
        criterion::criterion_group!(group, all);
        criterion::criterion_main!(group);
    """,
}
_LIBRARY = """
    use std::hint::black_box;
    pub fn one_box() -> Box<u64> { Box::new(black_box(1)) }
    pub fn strings() -> Vec<String> { (0..black_box(100)).map(|n: u64| n.to_string()).collect() }
    pub fn sorted() -> Vec<u64> {
        let mut numbers: Vec<u64> = (0..black_box(1000)).map(|n| n * 7919 % 1009).collect();
        numbers.sort();
        numbers
    }
"""


def figures(_: Requests) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "counted")
        folder.mkdir()
        released.git(folder, "init", "--quiet")
        for library in (_OWN_ALLOCATOR + _LIBRARY, _LIBRARY):
            for name, text in (_FILES | {"src/lib.rs": library}).items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
            released.commit(folder, "A side")
        command = [*BENCH, "compare", "HEAD~1", "HEAD", "--repo", str(folder), "--bench", "all"]
        done = subprocess.run(
            [*command, "--csv", "-"], cwd=scratch, stdout=subprocess.PIPE, text=True
        )
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert rows, f"the comparison gave no rows, and exited with {done.returncode}"
    for row in rows:
        assert row["candidate_allocations"] and not row["baseline_allocations"]
        size = change_within(float(row["ratio"]), (float(row["ci_low"]), float(row["ci_high"])))
        value = f"{size}, of {float(row['baseline_ns']):.1f} ns"
        yield Figure(row["case"], value, "not slower", row["verdict"] != "slower")


if __name__ == "__main__":
    sys.exit(report(figures))
