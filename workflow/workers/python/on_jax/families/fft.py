import jax.numpy as jnp
from prepared import namesakes

OPERATIONS = namesakes(jnp.fft, "fft ifft irfft rfft")
