using LinearAlgebra: BLAS

const NOTES = (
    "Julia's standard library runs on one thread, except in BLAS and LAPACK.",
    "Julia's garbage is collected between clock intervals.",
)

function hello()
    provider = join((basename(blas.libname) for blas in BLAS.get_config().loaded_libs), ", ")
    version, layout = string(VERSION), "col_major_contiguous"
    (; library="julia", version, threads=threads(), provider, layout, notes=NOTES)
end

"If Julia's count and BLAS's differ, neither is the library's."
function threads()
    own, blas = Threads.nthreads(:default), BLAS.get_num_threads()
    own == blas ? own : error("Julia has $own thread(s), and its BLAS has $blas")
end

lacks(op) = "Julia's standard library has no $op"
