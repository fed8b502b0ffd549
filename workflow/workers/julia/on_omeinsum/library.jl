using LinearAlgebra: BLAS
using OMEinsum: OMEinsum

const NOTES = (
    "OMEinsum.jl follows the path as a DynamicNestedEinsum, with every axis reversed.",
    "Julia's garbage is collected between clock intervals.",
)

function hello()
    blas = join((basename(blas.libname) for blas in BLAS.get_config().loaded_libs), ", ")
    version, provider = string(pkgversion(OMEinsum)), "Julia $VERSION, $blas"
    layout = "col_major_contiguous"
    (; library="OMEinsum.jl", version, threads=threads(), provider, layout, notes=NOTES)
end

threads() = Int(BLAS.get_num_threads())

lacks(op) = "OMEinsum.jl is a reference for contractions along a path, not for $op"
