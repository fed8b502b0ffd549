"""The mistakes in a case's shapes that show with no arrays, and so before anything is built."""

import itertools
from collections import Counter
from collections.abc import Sequence

from ..model.task import Workload

Shape = Sequence[int]

_SQUARE = {"solve", "solve_triangular", "inv", "det", "slogdet", "cholesky"}
_SQUARE |= {"eigh", "eigvalsh", "eig", "eigvals"}


def misfit(workload: Workload, family: str) -> str | None:
    op, shapes = workload.op, [each.shape for each in workload.inputs]
    written = " and ".join(str(list(shape)) for shape in shapes)
    if op in ("einsum", "contract") and "..." not in (text := str(workload.params["subscripts"])):
        return einsum_misfit(text, shapes)
    if family == "elementwise" and not _broadcast(shapes):
        return f"{op} cannot broadcast the shapes {written}"
    if op in _SQUARE and (len(shapes[0]) < 2 or shapes[0][-1] != shapes[0][-2]):
        return f"{op} needs square matrices, not {list(shapes[0])}"
    if op in ("matmul", "matmul_into", "solve", "solve_triangular") and min(map(len, shapes)) > 1:
        lhs, rhs = shapes
        if lhs[-1] != rhs[-2] or not _broadcast([lhs[:-2], rhs[:-2]]):
            return f"the shapes {written} do not fit together in {op}"
    return None


def einsum_terms(subscripts: str) -> tuple[list[str], str]:
    """The labels of each operand, and of the output."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    once = sorted(label for label, count in Counter(inputs.replace(",", "")).items() if count == 1)
    return inputs.split(","), output if arrow else "".join(once)


def einsum_misfit(subscripts: str, shapes: Sequence[Shape]) -> str | None:
    terms, output = einsum_terms(subscripts)
    if len(terms) != len(shapes):
        return f"the subscripts have {len(terms)} operands, and there are {len(shapes)} shapes"
    extents: dict[str, int] = {}
    for index, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        if len(term) != len(shape) or "." in term:
            return f"operand {index}: {term!r} must have a label for each of {shape}"
        for label, extent in zip(term, shape, strict=True):
            if extent > 1 and extents.setdefault(label, extent) != extent:
                return f"{label!r} has extents {extents[label]} and {extent}"
    if len(set(output)) < len(output) or set(output) - set("".join(terms)):
        return f"the output {output!r} must name labels of the operands, once each"
    return None


def _broadcast(shapes: Sequence[Shape]) -> bool:
    axes = itertools.zip_longest(*map(reversed, shapes), fillvalue=1)
    return all(len({*extents, 1}) <= 2 for extents in axes)
