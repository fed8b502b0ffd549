from functools import partial

import torch
from prepared import namesakes
from torch.nn import functional

OPERATIONS = {
    **namesakes(torch, "erf sigmoid"),
    **namesakes(functional, "gelu linear silu softplus"),
    "gelu_tanh": lambda _: partial(functional.gelu, approximate="tanh"),
    "layer_norm": lambda _, eps: lambda x, w, b: functional.layer_norm(x, w.shape, w, b, eps),
    "log_softmax": lambda _: partial(torch.log_softmax, dim=-1),
    "masked_softmax": lambda _: lambda x, mask: torch.masked.softmax(x, -1, mask=mask),
    "mean": lambda _: partial(torch.mean, dim=-1),
    "rms_norm": lambda _, eps: lambda x, weight: functional.rms_norm(x, weight.shape, weight, eps),
    "softmax": lambda _: partial(torch.softmax, dim=-1),
}
