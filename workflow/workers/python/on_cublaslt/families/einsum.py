from prepared import Unsupported
from with_cupy import Array, Call

from ..product import prepare


def einsum(inputs: list[Array], subscripts: str) -> Call:
    if subscripts != "ij,jk->ik":
        raise Unsupported("cuBLASLt has no einsum: only ij,jk->ik is given to it, as a matmul")
    return prepare(*inputs)


OPERATIONS = {"einsum": einsum}
