using LinearAlgebra

const TYPES = (f32=Float32, f64=Float64, c32=ComplexF32, c64=ComplexF64)

converter(::Type{T}) where {T} = values -> T.(values)

const OPERATIONS = (
    "transpose" => matrix::Matrix -> copy(transpose(matrix)),
    "tril" => matrix::Matrix -> tril(matrix),
    "triu" => matrix::Matrix -> triu(matrix),
    "reshape" => Prepared(
        (values; shape) -> Case(copy ∘ reshape, values, reverse(shape)); reversed=true
    ),
    "broadcast_to" => (values; shape) -> similar(values, shape) .= values,
    "astype" => Prepared((values; dtype) -> Case(converter(TYPES[Symbol(dtype)]), values)),
    "diagonal" => matrix::Matrix -> diag(matrix),
    "diag" => vector::Vector -> diagm(vector),
)
