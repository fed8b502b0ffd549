col_major(shape) = cumprod([1, shape[1:(end - 1)]...])

"Base's view with explicit strides is a dense array's axes in another order."
function permute(memory::Vector; shape, axes, strides=col_major(shape))
    order = sortperm(collect(zip(strides, shape)))
    extents = Tuple(shape[axis] for axis in order)
    if col_major(extents) != [strides[axis] for axis in order] || prod(shape) != length(memory)
        throw(Unsupported("Julia's standard library has no view with arbitrary strides"))
    end
    places = invperm(order)
    Case(permutedims, reshape(memory, extents), map(axis -> places[axis + 1], axes); finish=vec)
end

const OPERATIONS = ("permute" => Prepared(permute),)
