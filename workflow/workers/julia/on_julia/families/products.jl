using LinearAlgebra

product(lhs::Matrix, rhs::Matrix) = lhs * rhs

const OPERATIONS = (
    "matmul" => product,
    # Julia's only lazy conjugate also transposes, so this one is written out inside the clock.
    "matmul_conj" => (lhs::Matrix, rhs::Matrix) -> conj(lhs) * rhs,
    "tensordot" => product,
    "vdot" => (lhs::Vector, rhs::Vector) -> dot(lhs, rhs),
)
