# LinearAlgebra has no batches. A factorisation's factors are taken out inside the clock.

using LinearAlgebra

# Julia's P has P A = L U, and a transpose of it is as dense.
lu_factors((; P, L, U)) = transpose(P), L, U
qr_factors((; Q, R)) = Matrix(Q), R
svd_factors((; U, S, Vt)) = U, S, Vt
eigenpairs((; values, vectors)) = values, vectors
packed_lu((; factors, ipiv)) = factors, ipiv .- 1

pseudoinverse(matrix, ::Nothing) = pinv(matrix)
pseudoinverse(matrix, rtol) = pinv(matrix; rtol)

const OPERATIONS = (
    "solve" => (matrix::Matrix, rhs) -> matrix \ rhs,
    "solve_triangular" => (lower::Matrix, rhs) -> LowerTriangular(lower) \ rhs,
    "lu_solve" => Prepared((matrix::Matrix, rhs) -> Case(\, lu(matrix), rhs)),
    "lstsq" => (tall::Matrix, rhs) -> qr(tall) \ rhs,
    "inv" => matrix::Matrix -> inv(matrix),
    "pinv" => (matrix::Matrix; rtol=nothing) -> pseudoinverse(matrix, rtol),
    "det" => matrix::Matrix -> det(matrix),
    "slogdet" => matrix::Matrix -> reverse(logabsdet(matrix)),
    "norm" => matrix::Matrix -> norm(matrix),
    "cholesky" => matrix::Matrix -> tril!(cholesky(Hermitian(matrix, :L)).factors),
    "lu" => matrix::Matrix -> lu_factors(lu(matrix)),
    "lu_factor" => Prepared(matrix::Matrix -> Case(lu, matrix; finish=packed_lu)),
    "qr" => matrix::Matrix -> qr_factors(qr(matrix)),
    "svd" => matrix::Matrix -> svd_factors(svd(matrix)),
    "svd_full" => matrix::Matrix -> svd_factors(svd(matrix; full=true)),
    "svdvals" => matrix::Matrix -> svdvals(matrix),
    "eigh" => matrix::Matrix -> eigenpairs(eigen(Hermitian(matrix, :L))),
    "eigvalsh" => matrix::Matrix -> eigvals(Hermitian(matrix, :L)),
    "eig" => matrix::Matrix -> map(complex, eigenpairs(eigen(matrix; sortby=nothing))),
    "eigvals" => matrix::Matrix -> complex(eigvals(matrix; sortby=nothing)),
)
