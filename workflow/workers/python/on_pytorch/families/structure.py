import torch
from prepared import namesakes

from .. import Tensor

_DTYPES = {"f32": torch.float32, "f64": torch.float64, "c32": torch.cfloat, "c64": torch.cdouble}


def _dense(view: Tensor) -> Tensor:
    return view.clone(memory_format=torch.contiguous_format)


OPERATIONS = {
    **namesakes(torch, "diag tril triu"),
    "astype": lambda _, dtype: lambda x: x.to(_DTYPES[dtype], copy=True),
    "broadcast_to": lambda _, shape: lambda x: _dense(x.expand(shape)),
    "diagonal": lambda _: lambda x: _dense(torch.linalg.diagonal(x)),
    "reshape": lambda _, shape: lambda x: _dense(x.reshape(shape)),
    "transpose": lambda _: lambda x: _dense(x.T),
}
