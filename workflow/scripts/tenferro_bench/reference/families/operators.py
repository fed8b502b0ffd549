"""ONNX's operators, as the onnx package's own reference evaluator computes them."""

from typing import Any

import numpy as np

from . import Array

_OPERANDS = {
    "ReduceMean": ("axes",),
    "Reshape": ("shape",),
    "Resize": ("roi", "scales", "sizes"),
    "Slice": ("starts", "ends", "axes", "steps"),
    "Split": ("split",),
}
"""What ONNX passes as tensors, in its order, and a case writes among the attributes."""

_AXES_BECAME_AN_OPERAND = 18


def onnx_chain(
    *inputs: Array, nodes: list[dict[str, Any]], opset: int = 22, spelling: str = ""
) -> list[Array]:
    """Each node has an `op` and its attributes, and the last one's results are the outputs.

    A later node is given the result before it, and then as many inputs as it `takes`. The first
    has the inputs that this leaves. It is all computed in double precision.
    """
    from onnx import checker, helper, reference  # Slow to import, and no other family needs it.

    feeds = {
        f"input{n}": x.astype(float if x.dtype.kind == "f" else int) for n, x in enumerate(inputs)
    }
    unused, results, made = list(feeds), list[str](), []
    first = len(inputs) - sum(node.get("takes", 0) for node in nodes[1:])
    rules = checker.C.CheckerContext()
    rules.ir_version, rules.opset_imports = checker.DEFAULT_CONTEXT.ir_version, {"": opset}
    for number, node in enumerate(nodes):
        given = dict(node)
        given.update((key, float(node[key])) for key in ("alpha", "beta") if key in node)
        op, takes = given.pop("op"), given.pop("takes", 0) if number else first
        parts = len(given.get("split", ())) or given.get("num_outputs", 1)
        operands, unused = [*results, *unused[:takes]], unused[takes:]
        legacy = op == "ReduceMean" and opset < _AXES_BECAME_AN_OPERAND
        for key in () if legacy else _OPERANDS.get(op, ()):
            operands.append(f"{key}{number}" if key in given else "")
            if key in given:
                feeds[operands[-1]] = np.array(given.pop(key), "f4" if key == "scales" else "i8")
        results = [f"result{number}_{part}" for part in range(parts)]
        made.append(helper.make_node(op, operands, results, **given))
        try:
            checker.check_node(made[-1], rules)
        except checker.ValidationError as error:
            raise ValueError(str(error).splitlines()[0]) from None

    fed, taken = (list(map(helper.make_empty_tensor_value_info, own)) for own in (feeds, results))
    graph = helper.make_graph(made, "case", fed, taken)
    evaluator = reference.ReferenceEvaluator(graph, {"": opset})
    return [np.asarray(output, inputs[0].dtype) for output in evaluator.run(None, feeds)]
