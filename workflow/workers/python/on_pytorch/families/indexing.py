import torch

OPERATIONS = {"take": lambda _: torch.take}
