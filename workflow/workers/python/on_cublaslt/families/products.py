from ..product import prepare

OPERATIONS = {"matmul": lambda inputs: prepare(*inputs)}
