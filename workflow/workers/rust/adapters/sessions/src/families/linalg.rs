use anyhow::Result;
use bench_worker::{Harness, Layout, Load};
use tenferro_cpu::CpuBackend;
use tenferro_linalg::{EagerTensorLinalgExt, TensorLinalgExt, TracedTensorLinalgExt};

use super::Operation;
use crate::{
    eager, routes,
    traces::{self, Extension},
};

pub const OPERATIONS: &[Operation] = &[("eigh", eigh), ("qr", qr), ("solve", solve), ("svd", svd)];

const EXTENSIONS: &[Extension] = &[tenferro_linalg::extension_module::<CpuBackend>];

/// The three routes have methods of one name, on three unrelated traits.
macro_rules! operation {
    ($name:ident($($index:literal),*), $results:expr) => {
        fn $name(load: &Load, harness: &mut Harness) -> Result<()> {
            load.no_params()?;
            let layout = Layout::of_matrices(load)?;
            match load.route() {
                "concrete-fresh" | "concrete-shared" => {
                    routes::on_matrices(load, harness, |session, x| {
                        Ok($results(x[0].$name($(&x[$index],)* session)?))
                    })
                }
                "eager" => eager::forward(load, harness, layout, |x| {
                    Ok($results(x[0].$name($(&x[$index]),*)?))
                }),
                "trace" => traces::of_tensors(load, harness, layout, EXTENSIONS, |x| {
                    Ok($results(x[0].$name($(&x[$index]),*)?).into())
                }),
                _ => load.unknown_route(),
            }
        }
    };
}

operation!(eigh(), <[_; 2]>::from);
operation!(qr(), <[_; 2]>::from);
operation!(solve(1), alone);
operation!(svd(), <[_; 3]>::from);

fn alone<T>(result: T) -> [T; 1] {
    [result]
}
