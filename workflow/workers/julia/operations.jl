"""
What a library's folder is made of.

Its library.jl has `hello()`, `threads()` and `lacks(op)`, which gives the reason. Each file of
its `families` has OPERATIONS, a tuple of pairs of a name and either the call to time or a
`Prepared`. A function's positional arguments are the inputs, and its keywords the parameters.
"""
module Operations

Main.@interpreted

using ..Clock

export Case, Prepared, Unsupported, poison!

struct Unsupported <: Exception
    reason::String
end

"""
`make` does all that belongs before the clock, and returns a `Case`.
With `reversed`, inputs and outputs have their axes in reverse, and so NumPy's order in memory.
"""
struct Prepared
    make::Any
    reversed::Bool
end

Prepared(make; reversed=false) = Prepared(make, reversed)

poison!(array) = fill!(array, NaN)

struct Library
    code::Module
    operations::IdDict{String,Any}
end

function load_library(folder)
    code, operations = load_module(joinpath(folder, "library.jl")), IdDict{String,Any}()
    for file in readdir(joinpath(folder, "families"); join=true)
        endswith(file, ".jl") && !startswith(basename(file), '.') || continue
        for entry in invokelatest(getglobal, load_module(file), :OPERATIONS)
            # Each entry has a type of its own, for which any other access would be compiled.
            name, operation = getfield(entry, :first), getfield(entry, :second)
            operations[name] = operation
        end
    end
    Library(code, operations)
end

"A module of its own keeps one family's code from changing another's rows."
function load_module(file)
    scope = Module()
    Core.eval(scope, :(using Main.Operations))
    Base.include(scope, file)
    scope
end

end
