import torch

OPERATIONS = {"sum": lambda _: torch.sum}
