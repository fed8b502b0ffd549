use anyhow::Result;
use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul};
use reference_shared::{hello, linear, serve};

fn main() -> Result<()> {
    serve(hello("faer", &[]), "linear_into", |load, harness| {
        // Zero asks for the whole of Rayon's pool, so the count that is reported is the real one.
        let par = if load.threads == 1 {
            Par::Seq
        } else {
            Par::rayon(0)
        };
        linear::run(load, harness, par.degree(), |it| {
            let weight = MatRef::from_column_major_slice(&it.weight, it.inner, it.outer);
            let values = MatRef::from_column_major_slice(&it.values, it.inner, it.length);
            let result = MatMut::from_column_major_slice_mut(&mut it.result, it.outer, it.length);
            matmul(result, Accum::Replace, weight.transpose(), values, 1.0, par);
        })
    })
}
