use anyhow::Result;
use bench_worker::{Element, Harness, Load, params::Permute, strides::col_major, with_values};
use reference_shared::{hello, permutation, serve};
use strided_view::{StridedView, StridedViewMut};
use threadteam::{Exec, Pool};

const NOTES: &[&str] =
    &["strided-rs is strided_perm::copy_into_uninit, which plans inside each call."];

fn main() -> Result<()> {
    serve(hello("strided-perm", NOTES), "permute", |load, harness| {
        let pattern = load.params()?;
        with_values!(permutation::source(load)?, |memory| permute(
            &memory, pattern, load, harness
        ))
    })
}

fn permute<T: Element + Send + Sync + 'static>(
    memory: &[T],
    pattern: Permute,
    load: &Load,
    harness: &mut Harness,
) -> Result<()> {
    let (shape, strides) = pattern.permuted(memory.len())?;
    let view = StridedView::<T>::new(memory, &shape, &signed(strides), 0)?;
    let (dense, length) = (signed(col_major(&shape)), shape.iter().product());
    let pool = Pool::builder().threads(load.threads).build()?;
    let mut exec = Exec::new(&pool, load.threads)?;
    // SAFETY: a dense view covers the new memory, and the copy writes all of that view.
    permutation::run(harness, pool.width().get(), || unsafe {
        permutation::filled(length, |fresh| {
            let mut copy = StridedViewMut::new(fresh, &shape, &dense, 0)?;
            Ok(strided_perm::copy_into_uninit(
                &mut copy,
                &view,
                exec.reborrow(),
            )?)
        })
    })
}

fn signed(strides: Vec<usize>) -> Vec<isize> {
    strides.into_iter().map(usize::cast_signed).collect()
}
