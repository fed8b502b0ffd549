mapped(f) = (inputs...) -> f.(inputs...)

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
    # A plain `.<` packs its result into bits, where the other libraries write a byte each.
    "less" => (lhs, rhs) -> similar(lhs, Bool) .= lhs .< rhs,
    "where" => mapped(ifelse),
    "clip" => mapped(clamp),
    "negative" => mapped(-),
    "abs" => mapped(abs),
    "sign" => mapped(sign),
    "conj" => mapped(conj),
    "sqrt" => mapped(sqrt),
    "rsqrt" => values -> inv.(sqrt.(values)),
    "exp" => mapped(exp),
    "expm1" => mapped(expm1),
    "log" => mapped(log),
    "log1p" => mapped(log1p),
    "sin" => mapped(sin),
    "cos" => mapped(cos),
    "tanh" => mapped(tanh),
    "log1p_exp_mul" => (lhs, rhs) -> exp.(log1p.(lhs)) .* rhs,
    "add_chain" => (lhs, rhs; length) -> repeated(sum -> sum .+ rhs, lhs, length),
    "tanh_chain" => (values; length) -> repeated(mapped(tanh), values, length),
)
