"""What makes a short-lived process start and end sooner."""

import atexit
import gc


def collect_rarely() -> None:
    """Imports make many objects and little garbage. Searching them is a quarter of a short job."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
