"""One module a family, in which each public function is an operation.

Its positional arguments are the inputs, and its keyword-only ones the parameters. GRADIENTS
maps an operation to a function of a cotangent and the same arguments, which gives one gradient
an input. For complex values that is the adjoint of the derivative, applied to the cotangent.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
