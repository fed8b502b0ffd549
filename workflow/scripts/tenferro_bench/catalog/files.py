"""Reads the YAML and JSON that users type, and says where it is wrong."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ValidationError

from ..model.base import UserError
from . import limits, lines, spelling
from .spelling import suggest

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Location = Sequence[str | int]

_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text for the schema to type, so that `007`, `no` and `1e-8` survive."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0] in _KEPT_TAGS]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._merged: set[yaml.MappingNode] = set()

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """After its first merge, a mapping also holds the keys that it overrides."""
        seen = set()
        for key, _ in () if node in self._merged else node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice; keep one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        self._merged.add(node)
        super().flatten_mapping(node)


@dataclass(frozen=True)
class Document:
    """A mapping with its origin."""

    path: Path | None
    content: dict[str, Any]
    origin: str = "the command line"
    """What messages name as the source if there is no file."""

    def folded(self, model: type[BaseModel]) -> "Document":
        try:
            return replace(self, content=spelling.folded(model, self.content))
        except spelling.Typo as typo:
            raise self.error(typo.location, typo.problem) from None

    def depth(self, location: Location) -> int:
        """How much of the location this document holds."""
        value: Any = self.content
        for depth, step in enumerate(location):
            try:
                value = value[step]
            except (KeyError, IndexError, TypeError):
                return depth
        return len(location)

    def error(self, location: Location, problem: str) -> UserError:
        origin = f"{self.path}{lines.of(self.path, location)}" if self.path else self.origin
        key = ".".join(str(step) for step in location if step != "[key]")
        return UserError(f"{origin}: {key}: {problem}" if key else f"{origin}: {problem}")


def read(path: Path) -> Document:
    saved = limits.read_at_most(path, limits.MOST_YAML_BYTES)
    try:
        limits.check_yaml(saved)
        documents = [each for each in yaml.load_all(saved, _Loader) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # In quotes, the line shows its tabs and no-break spaces.
        typed = "".join(saved.decode("utf-8", "replace").splitlines()[line - 1 : line])[:80]
        raise UserError(
            f"{path}, line {line}: not valid YAML: {error.problem}, in {typed!r}"
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{path}: this is not text; save it as UTF-8") from None
    if len(documents) > 1:
        raise UserError(f"{path}: a line of --- parts it into several documents; remove that line")
    if not isinstance(content := documents[0] if documents else {}, dict):
        raise UserError(f"{path}: expected lines of the form `key: value`")
    return Document(path, content)


def read_json(path: Path) -> Document:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                line = lines.of_repeated_key(path, key)
                raise UserError(f"{path}{line}: the key {key!r} appears twice; keep one")
        return dict(pairs)

    saved = limits.read_at_most(path, limits.MOST_JSON_BYTES)
    too_deep = UserError(f"{path}: the limit on nesting is {limits.DEEPEST_JSON} levels")
    try:
        # As text, the id 1.10 stays itself. The schema makes a number of what should be one.
        content = json.loads(saved, object_pairs_hook=once_each, parse_float=str)
    except json.JSONDecodeError as error:
        typed = error.doc[error.pos :].partition("\n")[0][:20]
        problem = f"{error.msg}, at {repr(typed) if typed else 'its end'}"
        raise UserError(f"{path}, line {error.lineno}: not valid JSON: {problem}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: this is not UTF-8; save it as that") from None
    except RecursionError:
        raise too_deep from None
    if limits.json_depth(content) > limits.DEEPEST_JSON:
        raise too_deep
    return Document(path, content)


def json_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() == ".json"]


def parse(model: type[M], document: Document) -> M:
    document = document.folded(model)
    return validate(model, document.content, [document])


def validate(
    model: type[M], content: object, documents: Sequence[Document], at: Location = ()
) -> M:
    """Blames the last of the documents that holds the faulty key."""
    try:
        return model.model_validate(content)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the spelling is the more useful news.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    location = [*at, *error["loc"]]
    match error["type"]:
        case "extra_forbidden":
            problem = "unknown key" + suggest(str(location[-1]), _keys(model, error["loc"][:-1]))
        case "missing":
            problem = "this key is required"
        case "value_error":
            problem = error["msg"].removeprefix("Value error, ")
        case "string_pattern_mismatch":
            problem = f"{error['input']!r} is no name: use lower-case letters, digits, - _ and ."
        case "literal_error":
            choices = re.findall("'(.*?)'", error["ctx"]["expected"])
            problem = f"{error['input']!r} is not a choice{suggest(str(error['input']), choices)}"
        case "tuple_type":
            problem = f"expected a list such as [a, b], not {error['input']!r}"
        case "model_type" | "dict_type":
            problem = f"expected lines of the form `key: value`, not {error['input']!r}"
        case _:
            problem = f"{error['msg'].replace('Input should', 'should')}, not {error['input']!r}"
    raise blame(documents, location, problem)


def blame(documents: Sequence[Document], location: Location, problem: str) -> UserError:
    culprit = max(reversed(documents), key=lambda document: document.depth(location))
    return culprit.error(location, problem)


def _keys(model: type[BaseModel], location: Location) -> list[str]:
    """The keys that are allowed at a location."""
    root = schema = model.model_json_schema()
    for step in [*location, None]:
        schema = schema.get("anyOf", [schema])[0]
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
        if step is not None:
            named = schema.get("patternProperties", {}).values()
            inner = schema.get("items") or schema.get("additionalProperties")
            schema = inner or next(iter(named), None) or schema["properties"][step]
    return list(schema["properties"])


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, int | float) else value


CommaList = Annotated[tuple[T, ...], BeforeValidator(_split_commas)]
"""Takes `4`, `"1,4"` and `[1, 4]` alike."""
