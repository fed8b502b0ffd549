"""
`.npy` files, each read or written in one piece.

With `reversed`, the array has the file's axes in reverse, and so the memory of a row-major one.
"""
module Npy

Main.@interpreted

const MAGIC = "\x93NUMPY"
const TYPES = (
    "<f4" => Float32,
    "<f8" => Float64,
    "<c8" => ComplexF32,
    "<c16" => ComplexF64,
    "<i8" => Int64,
    "|b1" => Bool,
)

function load(path, reversed)
    file = open(path)
    try
        type, shape, fortran = read_header(file)
        array = read!(file, Array{type}(undef, fortran ? shape : reverse(shape)))
        fortran != reversed || ndims(array) < 2 ? array : reverse_axes(array)
    finally
        close(file)
    end
end

function read_header(file)
    String(read(file, sizeof(MAGIC))) == MAGIC || error("an input is not a .npy file")
    major = first(read(file, 2))
    header = String(read(file, Int(ltoh(read(file, major == 1 ? UInt16 : UInt32)))))
    shape = Int[]
    for extent in eachmatch(r"\d+", match(r"'shape': *\((.*?)\)", header)[1])
        push!(shape, parse(Int, extent.match))
    end
    descr = match(r"'descr': *'(.*?)'", header)[1]
    for (name, type) in TYPES
        name == descr && return type, (shape...,), occursin(r"'fortran_order': *True", header)
    end
    error("the worker cannot read the dtype $descr")
end

reverse_axes(matrix::Matrix) = copy(transpose(matrix))
reverse_axes(array) = permutedims(array, ndims(array):-1:1)

function save(path, array::Array, reversed)
    descr = first(TYPES[findfirst(pair -> last(pair) == eltype(array), TYPES)])
    shape = reversed ? reverse(size(array)) : size(array)
    header = "{'descr': '$descr', 'fortran_order': $(reversed ? "False" : "True"), 'shape': $shape}"
    # The values start at a multiple of 64 bytes, 10 of which come before the header.
    header = rpad(header, 64 * cld(sizeof(header) + 11, 64) - 11) * "\n"
    open(path, "w") do file
        write(file, MAGIC, 0x01, 0x00, htol(UInt16(sizeof(header))))
        write(file, header)
        write(file, array)
    end
end

end
