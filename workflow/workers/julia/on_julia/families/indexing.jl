"Indices are counted from 1 before the clock."
indexed(f) = Prepared((values, indices, rest...) -> Case(f, values, indices .+ 1, rest...))

function scatter_add(values, indices, updates)
    result = copy(values)
    for (index, update) in zip(indices, updates)
        result[index] += update
    end
    result
end

const OPERATIONS = (
    "take" => indexed(getindex),
    "scatter_add" => indexed(scatter_add),
    "slice" => (values; start, stop, step) -> values[(start + 1):step:min(stop, end)],
    "dynamic_slice" => (values, start; size) -> values[only(start) .+ (1:size)],
    "dynamic_update_slice" =>
        (values, update, start) -> copyto!(copy(values), only(start) + 1, update),
    "concatenate" => (first, second) -> vcat(first, second),
    "flip" => values -> reverse(values),
)
