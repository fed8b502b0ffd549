reduced(f, values, ::Nothing) = f(values)
reduced(f, values, axis) = dropdims(f(values; dims=axis + 1); dims=axis + 1)
reduction(f) = (values; axis=nothing) -> reduced(f, values, axis)

const OPERATIONS = (
    "sum" => reduction(sum),
    "prod" => reduction(prod),
    "max" => reduction(maximum),
    "min" => reduction(minimum),
)
