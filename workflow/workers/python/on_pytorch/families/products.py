import torch

OPERATIONS = {"matmul": lambda _: torch.matmul}
