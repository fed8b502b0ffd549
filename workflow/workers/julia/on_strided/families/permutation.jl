using Strided: StridedView

col_major(shape) = cumprod((1, shape[1:(end - 1)]...))

function dense(view)
    result = Array{eltype(view)}(undef, size(view))
    copy!(StridedView(result), view)
    result
end

function permute(memory::Vector; shape, axes, strides=col_major(shape))
    # A StridedView checks no bounds of its own.
    checkbounds(memory, 1 + sum((shape .- 1) .* strides))
    Case(dense, permutedims(StridedView(memory, shape, strides), axes .+ 1); finish=vec)
end

const OPERATIONS = ("permute" => Prepared(permute),)
