const OPERATIONS = (
    "reshape_view" =>
        Prepared((values; shape) -> Case(reshape, values, reverse(shape)); reversed=true),
    "transpose_view" => matrix::Matrix -> transpose(matrix),
    "slice_view" => (vector; start, stop, step) -> @view(vector[(start + 1):step:min(stop, end)]),
)
