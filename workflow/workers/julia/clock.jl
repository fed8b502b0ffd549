"The one timing loop of every Julia worker."
module Clock

export Case

"""
A collection takes far longer than a short interval, so not each gets one. With more garbage than
this, though, outputs go to new pages where other libraries reuse the last ones.
"""
const MOST_GARBAGE_BYTES = 1 << 20

"An interval that allocates more than this runs with the collector on, to bound its memory."
const MOST_UNCOLLECTED_BYTES = Int(Sys.total_memory() ÷ 4)

mutable struct Case{Call,Arguments,Params,Result}
    const call::Call
    arguments::Arguments
    params::Params
    const held::Vector{Result}
    const reset::Any
    const finish::Any
    call_bytes::Int
    collected_at::Int
end

"""
`call(arguments...; params...)` is timed. Outside the clock, `reset()` renews what the calls of
an interval consume, and `finish(result)` gives the protocol's form of what one returned.
"""
function Case(call, arguments...; params=(;), reset=Returns(nothing), finish=identity)
    result = Base.promote_op(apply, typeof(call), typeof(arguments), typeof(params))
    # Until a call has shown what it allocates, it is taken to be too much.
    unknown = MOST_UNCOLLECTED_BYTES + 1
    Case{typeof(call),typeof(arguments),typeof(params),result}(
        call, arguments, params, result[], reset, finish, unknown, Base.gc_bytes()
    )
end

@inline apply(call, arguments, params) = call(arguments...; params...)

"The wall time of `calls` calls in intervals of at most `hold`, after `warm` uncounted ones."
function time_after(@nospecialize(case::Case), warm::Int, calls::Int, hold::Int)
    time(case, warm, hold)
    time(case, calls, hold)
end

function time(@nospecialize(case::Case), calls::Int, hold::Int)
    total_ns = 0
    for done in 0:hold:(calls - 1)
        total_ns += interval(case, min(hold, calls - done))::Int
    end
    total_ns
end

function interval(@nospecialize(case::Case), calls::Int)
    release!(case, calls)
    collecting = calls * case.call_bytes > MOST_UNCOLLECTED_BYTES
    # What was alive when the collector ran by itself has grown old, and a quick run spares it.
    aged = Base.gc_num().pause != PAUSES[]
    if collecting || aged || Base.gc_bytes() - case.collected_at >= MOST_GARBAGE_BYTES
        collect_garbage(; full=aged)
        case.collected_at = Base.gc_bytes()
    end
    case.reset()
    GC.enable(collecting)
    time_ns, bytes = loop(case, calls)::Tuple{Int,Int}
    GC.enable(false)
    case.call_bytes = bytes ÷ calls
    time_ns
end

"How many collections there had been after our last one."
const PAUSES = Ref(0)

"Leaves the collector off, so that no result which is still held can grow old."
function collect_garbage(; full::Bool)
    GC.enable(true)
    full && GC.gc(true)
    # The first quick collection after a full one marks the whole heap again.
    GC.gc(false)
    GC.enable(false)
    PAUSES[] = Base.gc_num().pause
end

function release!(case::Case, calls::Int)
    resize!(empty!(case.held), calls)
    nothing
end

function loop(case::Case, calls::Int)
    held, before = case.held, Base.gc_bytes()
    start = time_ns()
    for index in 1:calls
        clobber()
        @inbounds held[index] = apply(case.call, case.arguments, case.params)
    end
    clobber()
    Int(time_ns() - start), Int(Base.gc_bytes() - before)
end

"Without this the optimiser may see that every call is the same, and make one."
@inline function clobber()
    Base.llvmcall("call void asm sideeffect \"\", \"~{memory}\"()\nret void", Cvoid, Tuple{})
end

end
