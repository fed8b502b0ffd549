from functools import partial

import torch

OPERATIONS = {
    "eigh": lambda _: torch.linalg.eigh,
    "qr": lambda _: torch.linalg.qr,
    "solve": lambda _: torch.linalg.solve,
    "svd": lambda _: partial(torch.linalg.svd, full_matrices=False),
}
