import jax.numpy as jnp

OPERATIONS = {
    "fft": lambda _: jnp.fft.fft,
    "ifft": lambda _: jnp.fft.ifft,
    "irfft": lambda _: jnp.fft.irfft,
    "rfft": lambda _: jnp.fft.rfft,
}
