"""Short names for content."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel


def fingerprint(*parts: object) -> str:
    """Names JSON-like values and records. The order of keys does not count."""
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _plain(record: BaseModel) -> object:
    return record.model_dump(mode="json")


def file_fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def source_files(folder: Path) -> Iterable[Path]:
    """The files below a folder, less hidden ones and what tools leave there."""
    for path in sorted(folder.iterdir()):
        of_cargo = path.name == "target" and (folder / "Cargo.toml").exists()
        if of_cargo or path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from source_files(path)
        elif path.is_file():
            yield path


def folder_fingerprints(folder: Path) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): file_fingerprint(path) for path in source_files(folder)
    }
