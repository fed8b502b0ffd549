# `julia worker.jl LIBRARY`: the protocol of docs/protocol.md, for the library in on_LIBRARY.
#
# It needs only the standard library and the library that it measures.

# Code that is never timed is interpreted: to compile it would take seconds in every process.
macro interpreted()
    esc(:(Base.Experimental.@compiler_options compile = min optimize = 0 infer = false))
end

include("json.jl")
include("npy.jl")
include("clock.jl")
include("operations.jl")
include("serve.jl")

const LIBRARY = Operations.load_library(joinpath(@__DIR__, "on_$(only(ARGS))"))

Serve.serve(LIBRARY)
