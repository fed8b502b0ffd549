import torch
from prepared import Prepared

from .. import Call, Tensor


def _csr(rows: Tensor, columns: Tensor, values: Tensor, order: int) -> Tensor:
    shape, positions = (order, order), torch.stack([rows, columns])
    entries = torch.sparse_coo_tensor(positions, values, shape, check_invariants=True)
    wide = entries.coalesce().to_sparse_csr()
    indices = wide.crow_indices().int(), wide.col_indices().int()
    return torch.sparse_csr_tensor(*indices, wide.values(), shape, check_invariants=True)


def _product(call: Call) -> Call:
    def prepare(inputs: list[Tensor]) -> Prepared:
        rows, columns, values, dense = inputs
        return Prepared(call, [_csr(rows, columns, values, len(dense)), dense])

    return prepare


OPERATIONS = {"spmm": _product(torch.mm), "spmv": _product(torch.mv)}
