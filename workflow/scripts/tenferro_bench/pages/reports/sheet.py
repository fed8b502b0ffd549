"""Writes CSV."""

import re
from typing import Any

import pandas as pd

from ...model.base import printable

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def to_csv(frame: pd.DataFrame) -> str:
    texts = {
        name: frame[name].map(_for_a_spreadsheet)
        for name in frame.columns
        if pd.api.types.is_string_dtype(frame[name])
    }
    # A lone CR is quoted only if the line ending has one, as RFC 4180's does.
    return frame.assign(**texts).to_csv(index=False, float_format=_rounded, lineterminator="\r\n")


def _for_a_spreadsheet(text: str) -> str:
    """It must not take text for a formula."""
    return f"'{printable(text)}" if _FORMULA.match(text) else printable(text)


def _rounded(value: Any) -> str:
    """The last digits of exp and log differ between machines, and the report must not."""
    return repr(float(f"{value:.9g}"))
