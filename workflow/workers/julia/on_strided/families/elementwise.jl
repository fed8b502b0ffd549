using Strided: StridedView

"What `@strided f.(inputs...)` does."
function strided(f::F, inputs::Vararg{Array,N}) where {F,N}
    result = similar(first(inputs), Base.promote_op(f, map(eltype, inputs)...))
    StridedView(result) .= f.(map(StridedView, inputs)...)
    result
end

mapped(f) = (inputs...) -> strided(f, inputs...)

function repeated(step, values, times)
    for _ in 1:times
        values = step(values)
    end
    values
end

const OPERATIONS = (
    "add" => mapped(+),
    "subtract" => mapped(-),
    "multiply" => mapped(*),
    "divide" => mapped(/),
    "fmod" => mapped(rem),
    "power" => mapped(^),
    "maximum" => mapped(max),
    "minimum" => mapped(min),
    "less" => mapped(<),
    "where" => mapped(ifelse),
    "clip" => mapped(clamp),
    "negative" => mapped(-),
    "abs" => mapped(abs),
    "sign" => mapped(sign),
    "conj" => mapped(conj),
    "sqrt" => mapped(sqrt),
    "rsqrt" => mapped(inv ∘ sqrt),
    "exp" => mapped(exp),
    "expm1" => mapped(expm1),
    "log" => mapped(log),
    "log1p" => mapped(log1p),
    "sin" => mapped(sin),
    "cos" => mapped(cos),
    "tanh" => mapped(tanh),
    "log1p_exp_mul" => mapped((lhs, rhs) -> exp(log1p(lhs)) * rhs),
    "add_chain" => (lhs, rhs; length) -> repeated(sum -> strided(+, sum, rhs), lhs, length),
    "tanh_chain" => (values; length) -> repeated(mapped(tanh), values, length),
)
