"""What a field means where a stored row leaves it out. These values must never change.

The records' own defaults are for suites, and may change from one release to the next. A row that
was stored before must still read as it was measured.
"""

from typing import Any

Json = dict[str, Any]

INPUT: Json = {
    "dtype": "f64",
    "kind": "normal",
    "scale": 1.0,
    "offset": 0.0,
    "below": None,
    "view": None,
}
_WORKLOAD: Json = {"params": {}, "tolerance": None, "tf32": False}
_INSTANCE: Json = {"file": None, "strategy": "", "like": None}
_TIMING: Json = {
    "batch_ns": 1_000_000,
    "min_calls": 1,
    "hold_bytes": 262_144,
    "mode": "latency",
    "tail_ns": None,
}
_TASK: Json = {
    "route": None,
    "setup": False,
    "gradients": False,
    "reuses": False,
    "counts": False,
    "nth_call": None,
    "metered": False,
    "instance": None,
}
_CARD_STATE: Json = {
    "sm_mhz": None,
    "memory_mhz": None,
    "celsius": None,
    "throttled": [],
    "other_processes": None,
    "throttle_unknown": False,
}
_METRICS: Json = {"host_bytes": None, "device_bytes": None, "watts": None, "power_from": ""}
_LONG_BATCH: Json = {"probes_ns": None, "typical_ns": None}
_ROUND: Json = {
    "page_faults": None,
    "calls_made": None,
    "threads": None,
    "thread_masks": None,
    "memcpy_ns": None,
    "card": None,
    "metrics": None,
    "tf32": None,
    "first_ns": None,
    "long_batches": [],
    "probes_ns": [],
    "pair": None,
}
_ROW: Json = {
    "reason": "",
    "calls": 0,
    "hold": 0,
    "error": None,
    "rounds": [],
    "timed_ns": 0,
    "flops": None,
    "traffic_bytes": None,
    "least_flops": 0,
    "least_bytes": 0,
    "allocations": [],
    "spent_ns": 0,
    "case": None,
    "throughput": None,
    "best_probe_ns": None,
    "paired": None,
    "note": "",
}
_PAIRED_ROW: Json = {
    "firsts": [],
    "layouts": [],
    "suite": "",
    "bench": None,
    "planted": 0.0,
    "rare": False,
    "unpaired": False,
    "probes_ns": [],
    "threshold": 0.0,
    "memory": [None, None],
    "alone": False,
}

RULE_OF_FORMAT_1: Json = {
    "batch_ns": 100_000,
    "side_ns": 40_000_000,
    "turns": [5, 16],
    "screen_pairs": 6,
    "looks": [6, 10, 16, 24, 36],
    "false_alarms": 0.01,
    "margin": 2,
    "least_change": 0.015,
    "sought_change": 0.03,
    "same_within": 0.05,
}
"""That format's run.yaml has no checksum, and all of its comparisons had this rule."""


def whole_rule(stored: Json) -> Json:
    """A rule with no `sought_slowdown` seeks none besides its `sought_change`."""
    earlier = {
        "quiet_turns": stored["turns"][1],
        "look_weights": [1] * len(stored["looks"]),
        "trim": 0,
        "sought_slowdown": None,
        "sought_level": 0.95,
        "tail_gap": 0.03,
        "edition": 1,
    }
    return earlier | stored


def whole_row(stored: Json) -> Json:
    row = _ROW | stored
    return row | {"task": _whole_task(row["task"]), "rounds": [*map(_whole_round, row["rounds"])]}


def whole_paired_row(stored: Json) -> Json:
    return _PAIRED_ROW | stored | {"rows": [*map(whole_row, stored["rows"])]}


def _whole_task(stored: Json) -> Json:
    task, workload = _TASK | stored, _WORKLOAD | stored["workload"]
    workload["inputs"] = [INPUT | each for each in workload["inputs"]]
    if task["instance"]:
        instance = task["instance"] = _INSTANCE | task["instance"]
        if instance["like"]:
            instance["like"] = INPUT | instance["like"]
    return task | {"workload": workload, "timing": _TIMING | task["timing"]}


def _whole_round(stored: Json) -> Json:
    whole = _ROUND | stored
    whole["long_batches"] = [_LONG_BATCH | each for each in whole["long_batches"]]
    if whole["card"] is not None:
        whole["card"] = _CARD_STATE | whole["card"]
    if whole["metrics"] is not None:
        whole["metrics"] = _METRICS | whole["metrics"]
    return whole
