"""Fingerprints of what source code does. Comments, docstrings and spacing do not count."""

import ast
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .fingerprint import file_fingerprint, fingerprint, source_files

_RUST_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\n]* )
    | (?P<block> /\* )
    | [bc]?r(?P<hashes>\#*)" .*? "(?P=hashes)
    | " (?: \\. | [^"\\] )* "
    | ' (?: \\.[^']* | [^'\\] ) '
    | \w+
    | (?: (?!//|/\*) [-+*/%^!&|<>=.:] )+
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)

# A string may hold `$(code)`, and that code may hold strings.
_JULIA_CHARACTER = r"(?: \\. | \$\( (?: [^()] | \( (?: [^()] | \([^()]*\) )* \) )* \) | [^\\] )"
_JULIA_STRING = rf'(?: """ {_JULIA_CHARACTER}*? """ | " {_JULIA_CHARACTER}*? " )'
_JULIA_TOKEN = re.compile(
    rf"""
      (?P<comment> [ \t]* \#(?!=)[^\n]* | ^(?>{_JULIA_STRING})(?=\n\S) )
    | (?P<block> [ \t]* \#= )
    | {_JULIA_STRING}
    | ` [^`]* `
    | (?<![\w)\]}}']) ' (?: \\.[^']* | [^'\\] ) '
    | \w+
    | .
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def code_fingerprints(folder: Path) -> dict[str, str]:
    """By the path of each file below the folder."""
    return {
        path.relative_to(folder).as_posix(): code_fingerprint(path) for path in source_files(folder)
    }


def code_fingerprint(path: Path) -> str:
    """A file in another language, or one that does not parse, counts with all of its bytes."""
    if path.suffix in _READERS:
        try:
            return _fingerprint_of(path.read_text(encoding="utf-8"), path.suffix)
        except (SyntaxError, ValueError):
            pass
    return file_fingerprint(path)


@cache
def _fingerprint_of(text: str, suffix: str) -> str:
    return fingerprint(_READERS[suffix](text))


def rust_code(text: str) -> str:
    """The tokens, with one space between each two."""
    return " ".join(_tokens(text, _RUST_TOKEN, "/*", "*/"))


def _julia_code(text: str) -> str:
    """Spaces and line ends have meaning in Julia, so only empty lines go with the comments."""
    kept: list[str] = []
    for token in _tokens(text, _JULIA_TOKEN, "#=", "=#"):
        if token != "\n" or (kept and kept[-1] != "\n"):
            kept.append(token)
    return "\0".join(kept)


def _tokens(text: str, token: re.Pattern[str], opening: str, closing: str) -> Iterator[str]:
    """All but the comments. In both languages a block comment may hold others."""
    bracket = re.compile(f"{re.escape(opening)}|{re.escape(closing)}")
    position = 0
    while found := token.search(text, position):
        position = found.end()
        if found.lastgroup == "block":
            depth = 1
            while depth:
                if not (inner := bracket.search(text, position)):
                    raise ValueError("a comment is never closed")
                depth += 1 if inner[0] == opening else -1
                position = inner.end()
        elif found.lastgroup != "comment":
            yield found[0]


def _python_code(text: str) -> str:
    return _python_node(ast.parse(text))


def _python_node(node: object) -> str:
    """Unlike `ast.dump`, this leaves out empty fields, which differ between versions of Python."""
    if isinstance(node, list):
        return f"[{','.join(_python_node(each) for each in node if not _is_docstring(each))}]"
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = [(name, _python_node(value)) for name, value in ast.iter_fields(node) if value]
    return f"{type(node).__name__}{{{','.join(f'{k}={v}' for k, v in fields if v != '[]')}}}"


def _is_docstring(node: object) -> bool:
    """Any statement that is only a string, such as one that describes an attribute."""
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )


def _toml_code(text: str) -> str:
    return repr(tomllib.loads(text))


_READERS = {".jl": _julia_code, ".py": _python_code, ".rs": rust_code, ".toml": _toml_code}
