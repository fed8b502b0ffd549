"""Rule `build_benches`: compiles the chosen criterion targets of each side, and pairs their ids."""

from pathlib import Path

from .. import console
from ..criterion.pairing import build_all
from ..model.places import write_atomically
from ..specs.benches import BuildBenchesSpec


def run(log_file: Path, output: Path, spec_file: Path) -> None:
    with log_file.open("a+b", buffering=0) as log:
        result = build_all(BuildBenchesSpec.read(spec_file), log)
    if any(side.failure and side.failure.status == "failed" for side in result.builds):
        console.say(f"Cargo's output is in {log_file}")
    write_atomically(output, result.model_dump_json())
