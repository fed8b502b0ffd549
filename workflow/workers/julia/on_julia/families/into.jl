using LinearAlgebra

into(call, result, inputs...) = Case(call, result, inputs...; reset=() -> poison!(result))

function mapped(f)
    call = (result, inputs...) -> result .= f.(inputs...)
    Prepared((inputs...) -> into(call, similar(first(inputs)), inputs...))
end

product(lhs::Matrix, rhs::Matrix) = into(mul!, similar(lhs, size(lhs, 1), size(rhs, 2)), lhs, rhs)

function accumulated(lhs::Matrix, rhs::Matrix, start::Matrix)
    result = similar(start)
    Case(mul!, result, lhs, rhs, true, true; reset=() -> copyto!(result, start))
end

const OPERATIONS = (
    "add_into" => mapped(+),
    "subtract_into" => mapped(-),
    "multiply_into" => mapped(*),
    "divide_into" => mapped(/),
    "negative_into" => mapped(-),
    "conj_into" => mapped(conj),
    "copy_into" => Prepared(values -> into(copyto!, similar(values), values)),
    "matmul_into" => Prepared(product),
    "matmul_accumulate" => Prepared(accumulated),
)
