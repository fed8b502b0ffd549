"The request loop."
module Serve

Main.@interpreted

using ..Operations
using ..Clock: Clock
using ..Json: Json
using ..Npy: Npy

struct Loaded
    case::Case
    inputs::Tuple
    reversed::Bool
end

mutable struct Worker
    const library::Operations.Library
    loaded::Union{Loaded,Nothing}
end

function serve(library)
    # Replies keep stdout, and whatever the library prints there goes to stderr.
    replies, worker = stdout, Worker(library, nothing)
    redirect_stdout(stderr)
    while !eof(stdin)
        reply = try
            answer(worker, Json.decode(readline(stdin)))
        catch error
            refusal(error, catch_backtrace())
        end
        write(replies, Json.encode(reply) * "\n")
        flush(replies)
    end
end

refusal(error::Unsupported, _) = (; unsupported=error.reason)

function refusal(error, trace)
    showerror(stderr, error, trace)
    println(stderr)
    # The later lines list methods, with paths that a stored reason must not have.
    (; error=first(split(sprint(showerror, error), '\n')))
end

function answer(worker, request)
    verb = request["do"]
    verb == "hello" && return (; protocol=1, worker.library.code.hello()...)
    verb == "load" && return load!(worker, request)
    verb == "time" || verb == "outputs" || throw(Unsupported("request $verb"))
    worker.loaded === nothing && error("no case is loaded")
    verb == "time" ? time(worker.loaded.case, request) : save(worker.loaded, request["dir"])
end

function require(request, field, known...)
    given = get(request, field, nothing)
    given === nothing || given in known || throw(Unsupported("$field $given"))
end

function load!(worker, request)
    worker.loaded = nothing
    require(request, "route", nothing)
    require(request, "device", "cpu")
    op, library = request["op"], worker.library
    haskey(library.operations, op) || throw(Unsupported(library.code.lacks(op)))
    entry = library.operations[op]
    make, reversed = entry isa Prepared ? (entry.make, entry.reversed) : (entry, false)

    # The last case's arrays must not be there beside this one's.
    Base.gc_live_bytes() > 256 << 20 && Clock.collect_garbage(; full=true)
    GC.enable(true)
    inputs = (Any[Npy.load(given["path"], reversed) for given in request["inputs"]]...,)
    params = (;)
    for (name, value) in get(request, "params", ())
        params = (; params..., Symbol(name) => value)
    end
    if !hasmethod(make, typeof(inputs))
        throw(Unsupported(library.code.lacks("$op of $(ndims(first(inputs))) axes")))
    elseif !isempty(params) && !hasmethod(make, typeof(inputs), keys(params))
        throw(Unsupported("parameters of $op: $(join(keys(params), ", "))"))
    end
    case = entry isa Prepared ? make(inputs...; params...) : Case(make, inputs...; params)
    worker.loaded = Loaded(case, inputs, reversed)
    (; ok=true, threads=library.code.threads())
end

function time(case, request)
    require(request, "mode", "latency", "throughput")  # Alike, since every call finishes.
    calls, hold = request["calls"], request["hold"]
    calls > 0 && hold > 0 || error("calls and hold must be at least 1")
    (; ns=Clock.time_after(case, get(request, "warm", 0), calls, hold))
end

function save((; case, inputs, reversed), folder)
    result, outputs = case.finish(last(case.held)), Any[]
    for output in (result isa Tuple ? result : (result,))
        array = output isa Number ? fill(output) : output
        path = joinpath(folder, "output$(length(outputs)).npy")
        Npy.save(path, array isa Array ? array : Array(array), reversed)
        steps = reversed ? reverse(strides(array)) : strides(array)
        aliases_input = any(input -> starts_within(array, input), inputs)
        push!(outputs, (; path, strides=steps, aliases_input))
    end
    (; outputs)
end

starts_within(array, input) = UInt(pointer(array)) - UInt(pointer(input)) < sizeof(input)

end
