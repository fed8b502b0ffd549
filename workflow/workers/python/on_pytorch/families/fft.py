import torch
from prepared import namesakes

OPERATIONS = namesakes(torch.fft, "fft ifft irfft rfft")
