using Strided: Strided

const NOTES = ("Julia's garbage is collected between clock intervals.",)

function hello()
    version, provider = string(pkgversion(Strided)), "Julia $VERSION"
    layout = "col_major_contiguous"
    (; library="Strided.jl", version, threads=threads(), provider, layout, notes=NOTES)
end

threads() = Strided.get_num_threads()

lacks(op) = "Strided.jl is a reference for elementwise maps and permutations, not for $op"
