"""The slowdowns that causes.py plants, and a repository of prost to plant some of them in."""

import json
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

import released
import tomli_w

from tenferro_bench.build.cargo_settings import tool_environment
from tenferro_bench.build.toolchain import find_toolchain


@dataclass(frozen=True)
class Plant:
    kind: str
    cases: str
    culprit: str
    """The end of its function's name."""
    file: str
    before: str
    """The code goes before the last place that has this text."""
    code: str
    in_the_dependency: bool = False

    def put(self, top: Path) -> None:
        head, found, rest = (top / self.file).read_text(encoding="utf-8").rpartition(self.before)
        assert found, self.before
        code = self.code.replace("black_box", "core::hint::black_box")
        (top / self.file).write_text(f"{head}{code}\n{found}{rest}", encoding="utf-8")


_LINALG = "crates/tenferro-linalg/src/tensor_ext.rs"
_EINSUM = "crates/tenferro-einsum/src/concrete.rs"
_VARINT = "src/encoding/varint.rs"
_LOCK = "static LOCK: std::sync::Mutex<u64> = std::sync::Mutex::new(0);"

# fmt: off
IN_TENFERRO = [
    Plant("a clone", "solve_*", "::solve", _LINALG,
          'with_linalg_backend(session, "solve", |backend| backend.solve(self, b))',
          "black_box((self.duplicate()?, b.duplicate()?));"),
    Plant("an extra pass", "cholesky_*", "::cholesky", _LINALG,
          'with_linalg_backend(session, "cholesky", |backend| backend.cholesky(self))',
          "black_box(self.as_slice::<f64>()?.iter().map(|x| x * x).sum::<f64>());"),
    Plant("a lock", "eigh_*", "::eigh", _LINALG,
          'with_linalg_backend(session, "eigh", |backend| two(backend.eigh(self)?, "eigh"))',
          f"{_LOCK} for _ in 0..100 {{ *LOCK.lock().unwrap() += 1; }}"),
    Plant("allocations", "plan_*", "::prepare", _EINSUM,
          "Self::prepare_notation(inputs, &notation)",
          "black_box(subscripts.chars().map(String::from).collect::<Vec<_>>());"),
    Plant("a lost fast path", "product_*", "::execute", _EINSUM,
          "if let ([lhs, rhs], Some(plan)) = (inputs, self.binary_dot_shortcut()) {",
          "if black_box(true) {} else"),
    Plant("a clone of a shape", "add_*", "::add", "crates/tenferro-ad/src/eager.rs",
          'self.run_binary("add", lhs, rhs, StdTensorOp::Add)',
          "black_box(vec![lhs.shape().to_vec(); 24]);"),
]
IN_PROST = [
    Plant("an extra pass", "*/encode", "::encode_varint", _VARINT,
          "for _ in 0..10 {",
          "for _ in 0..2 { black_box(encoded_len_varint(black_box(value))); }"),
    Plant("a lost fast path", "*/decode", "::decode_varint", _VARINT,
          "if byte < 0x80 {\n        buf.advance(1);",
          "if byte < 0x80 && len > 10 { let (value, size) = decode_varint_slice(black_box(bytes))?;"
          " buf.advance(size); Ok(value) } else"),
    Plant("a rare allocation", "*/encode", "::encode_varint", _VARINT,
          "for _ in 0..10 {", "if value % 32 == 0 { black_box(alloc::boxed::Box::new(value)); }"),
    Plant("a rare lock", "*/decode", "::decode_varint", _VARINT,
          "let byte = bytes[0];", f"{_LOCK} if len % 16 == 0 {{ *LOCK.lock().unwrap() += 1; }}"),
    Plant("a copy", "*/decode", "::decode_varint_slice", _VARINT,
          "assert!(!bytes.is_empty());", "black_box(bytes.first_chunk::<8>().copied());"),
    Plant("a change in a dependency", "*/decode", "::advance", "src/buf/buf_impl.rs",
          "*self = &self[cnt..];",
          "for _ in 0..3 { black_box(black_box(cnt) * self.len()); }", True),
]
# fmt: on


def make_prost(folder: Path) -> Path:
    """With the tag `first`. Returns a repository of its dependency `bytes`, which it pins."""
    crates = _download(folder.with_name("download"), prost="=0.14.1", bytes="=1.10.1")
    dependency = folder.with_name("bytes")
    for name, place in (("bytes", dependency), ("prost", folder)):
        shutil.copytree(crates[name], place, ignore=shutil.ignore_patterns("Cargo.lock"))
        released.git(place, "init", "--quiet")
        if place == folder:
            take_head_of(dependency, folder)
        released.commit(place, name)
    released.git(folder, "tag", "first")
    return dependency


def take_head_of(dependency: Path, prost: Path) -> None:
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=dependency, text=True).strip()
    manifest = tomllib.loads((prost / "Cargo.toml").read_text(encoding="utf-8"))
    manifest["dependencies"]["bytes"] = {"git": dependency.as_uri(), "rev": head}
    (prost / "Cargo.toml").write_text(tomli_w.dumps(manifest), encoding="utf-8")


def _download(folder: Path, **wanted: str) -> dict[str, Path]:
    manifest = {"package": {"name": "download"}, "lib": {"path": "none.rs"}, "dependencies": wanted}
    folder.mkdir()
    (folder / "Cargo.toml").write_text(tomli_w.dumps(manifest), encoding="utf-8")
    toolchain = find_toolchain("pinned")
    command = [str(toolchain.bin / "cargo"), "metadata", "--format-version", "1"]
    listed = subprocess.check_output(command, cwd=folder, env=tool_environment(toolchain, folder))
    return {
        each["name"]: Path(each["manifest_path"]).parent for each in json.loads(listed)["packages"]
    }
