import torch

OPERATIONS = {
    "fft": lambda _: torch.fft.fft,
    "ifft": lambda _: torch.fft.ifft,
    "irfft": lambda _: torch.fft.irfft,
    "rfft": lambda _: torch.fft.rfft,
}
