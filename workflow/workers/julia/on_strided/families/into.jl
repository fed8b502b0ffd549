using Strided: StridedView

function mapped(f)
    call = (result, inputs...) -> result .= f.(inputs...)
    Prepared() do inputs...
        result = similar(first(inputs))
        views = map(StridedView, (result, inputs...))
        Case(call, views...; reset=() -> poison!(result), finish=Returns(result))
    end
end

const OPERATIONS = (
    "add_into" => mapped(+),
    "subtract_into" => mapped(-),
    "multiply_into" => mapped(*),
    "divide_into" => mapped(/),
    "negative_into" => mapped(-),
    "conj_into" => mapped(conj),
    "copy_into" => mapped(identity),
)
