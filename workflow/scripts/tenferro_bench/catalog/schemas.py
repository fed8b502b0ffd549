"""JSON Schemas for editors, which must accept each file as people type it."""

import json
from typing import Any

from pydantic import BaseModel

from .config import Config
from .instances import Instance
from .patterns import PatternFile
from .products import OWN_KEYS
from .suite_schema import CaseEntry, SuiteFile

Schema = dict[str, Any]

MARK = "Written by tenferro-bench."

_PLACEHOLDER = {"type": "string", "pattern": r"\$"}
_NUMBER_AS_TEXT = {"type": "string", "pattern": r"^#?[-+0-9.eE]+$"}
_LISTS = {"type": "object", "additionalProperties": {"type": "array", "minItems": 1}}


def schemas() -> dict[str, str]:
    """The text of each, by file name."""
    config, suite = _of(Config), _of(SuiteFile)
    # A config file is one layer, and may give any part of the whole.
    for part in (config, *config["$defs"].values()):
        part.pop("required", None)
    case = _of(CaseEntry, _PLACEHOLDER)
    case["properties"] |= dict.fromkeys(OWN_KEYS, _LISTS)
    del case["required"]  # An editor need not follow a YAML merge.
    suite["$defs"] |= case.pop("$defs")
    suite["properties"]["cases"] = {"type": "array", "items": case}
    found = {"config": config, "suite": suite}
    found |= {"instance": _of(Instance), "patterns": _of(PatternFile)}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$comment": MARK}
    return {
        f"{name}.json": json.dumps(dialect | own, indent=1) + "\n" for name, own in found.items()
    }


def _of(model: type[BaseModel], *anywhere: Schema) -> Schema:
    def as_typed(schema: Schema) -> Schema:
        own = within(schema)
        others = [*anywhere]
        match own.get("type"), own.get("items", {}):
            case "array", items if "$ref" not in json.dumps(items):
                others.append({"type": ["string", "number"]})
            case "string", _ if "enum" not in own:
                others.append({"type": ["number", "boolean"]})
            case "integer" | "number", _:
                others.append(_NUMBER_AS_TEXT)
        return {"anyOf": [own, *others]} if others else own

    def within(schema: Schema) -> Schema:
        own = {key: value for key, value in schema.items() if key != "title"}
        for key in own.keys() & {"properties", "patternProperties"}:
            own[key] = {name: as_typed(part) for name, part in own[key].items()}
        for key in own.keys() & {"items", "additionalProperties"}:
            own[key] = as_typed(own[key]) if isinstance(own[key], dict) else own[key]
        if "anyOf" in own:
            own["anyOf"] = list(map(as_typed, own["anyOf"]))
        if "$defs" in own:
            own["$defs"] = {name: within(part) for name, part in own["$defs"].items()}
        return own

    return within(model.model_json_schema())
