"""A checksum inside a file's own content, so that an edit or a bad merge is noticed."""

import hashlib
import json
from typing import Any

KEY = "sha256"


def with_checksum(content: dict[str, Any]) -> dict[str, Any]:
    return content | {KEY: _checksum(content)}


def verified(content: dict[str, Any], *, required: bool = False) -> dict[str, Any]:
    """The content without its checksum, which format 1 may lack. Raises ValueError."""
    rest = {key: value for key, value in content.items() if key != KEY}
    if (required or KEY in content) and content.get(KEY) != _checksum(rest):
        raise ValueError("it does not match its checksum")
    return rest


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()
