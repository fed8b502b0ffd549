"""Times PyTorch without the harness's code. For each request it prints two times, in ns per call.

The first is from a plain loop with the harness's boundary. The second is from
torch.utils.benchmark, which also times the freeing of outputs.
"""

import gc
import json
import sys
import time
from statistics import median
from typing import Any

import numpy as np
import torch
import torch.utils.benchmark

CALLS = {
    "add": torch.add,
    "matmul": torch.matmul,
    "qr": torch.linalg.qr,
    "solve": torch.linalg.solve,
    "svd": torch.linalg.svd,
}


def plain_ns(call: Any, inputs: tuple[Any, ...], calls: int, hold: int) -> float:
    total = 0
    for done in range(0, calls, hold):
        steps = range(min(hold, calls - done))
        kept = []
        start = time.perf_counter_ns()
        for _ in steps:
            kept.append(call(*inputs))
        total += time.perf_counter_ns() - start
    return total / calls


mode = torch.inference_mode()  # As in the worker.
mode.__enter__()
for op, paths, calls, hold in map(json.loads, sys.stdin):
    call, inputs = CALLS[op], tuple(torch.tensor(np.load(path)) for path in paths)
    gc.disable()  # A collection is outside our clock, as it is outside timeit's.
    plain = median([plain_ns(call, inputs, calls, hold) for _ in range(7)][4:])
    gc.enable()
    timer = torch.utils.benchmark.Timer("call(*inputs)", globals={"call": call, "inputs": inputs})
    print(plain, median(timer.timeit(calls).median * 1e9 for _ in range(3)), flush=True)
