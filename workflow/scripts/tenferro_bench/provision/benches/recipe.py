"""All that decides what a source's benches are, known before anything is built."""

from pathlib import Path

from ...model.base import Record
from ...model.code import code_fingerprint
from ...model.fingerprint import fingerprint
from ...model.run import Build
from ..adapters import RUST_WORKERS, crate_files
from ..cargo_settings import lowers_optimisation
from ..recipe import build_directory_for
from ..sources import Resolved
from ..toolchain import Toolchain

REPLACEMENT = RUST_WORKERS / "criterion"
REGION = "core/src/region"
"""The part of the core that the replacement compiles too."""


def replacement_code() -> str:
    files = (
        crate / name
        for crate in (REPLACEMENT, RUST_WORKERS / REGION)
        for name in crate_files(crate)
    )
    return fingerprint({path.name: code_fingerprint(path) for path in files})


class BenchRecipe(Record):
    resolved: Resolved
    features: tuple[str, ...]
    """Besides each package's defaults, and those that a target requires."""
    optimised: bool
    toolchain: Toolchain
    flags: tuple[str, ...]
    linkers: dict[str, str]
    env: dict[str, str]
    code: str
    """As `replacement_code` gives it."""
    debug_info: tuple[str, ...] | None = None
    """As in a suite's recipe."""

    @property
    def source_key(self) -> str:
        source = self.resolved.source
        return fingerprint(source.release, source.commit, source.edits, self.toolchain.key)

    @property
    def key(self) -> str:
        compiler = (self.features, self.optimised, self.flags, self.linkers, self.env)
        return fingerprint(self.source_key, compiler, self.code, self.debug_info)

    @property
    def build_directory(self) -> Path:
        return build_directory_for(self.toolchain, self.flags, self.env)

    def provenance(self, bench: str) -> Build:
        """Before it is built."""
        return Build(
            key=fingerprint(self.key, bench),
            source=self.resolved.source,
            features=self.features,
            optimised=self.optimised and not lowers_optimisation(self.flags, self.env),
            bench=bench,
        )
