using Strided: StridedView

function transposed(matrix::Matrix)
    result = similar(matrix, reverse(size(matrix)))
    permutedims!(StridedView(result), StridedView(matrix), (2, 1))
    result
end

const OPERATIONS = ("transpose" => transposed,)
