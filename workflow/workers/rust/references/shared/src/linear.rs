//! `linear_into` with its axes reversed, which is y = Wᵀx in column-major memory.

use anyhow::{Result, bail, ensure};
use bench_worker::{Array, Harness, Layout, Load, Timed, Values, unsupported};

pub struct Projection {
    /// W, of `inner` rows and `outer` columns.
    pub weight: Vec<f32>,
    /// x, of `inner` rows and `length` columns.
    pub values: Vec<f32>,
    /// y, of `outer` rows and `length` columns.
    pub result: Vec<f32>,
    pub inner: usize,
    pub outer: usize,
    pub length: usize,
}

/// Times `multiply`, which must overwrite the result.
pub fn run(
    load: &Load,
    harness: &mut Harness,
    threads: usize,
    multiply: impl Fn(&mut Projection),
) -> Result<()> {
    let call = |projection: &mut Projection| {
        multiply(projection);
        Ok(())
    };
    let read = |projection: &mut Projection, _: &()| {
        let result = Array::new(&[projection.outer, projection.length], &projection.result);
        Ok([Layout::Reversed.output(result)].into_iter().collect())
    };
    let case = Timed::new(Projection::of(load)?, call, read).reset(|projection, _| {
        projection.result.fill(f32::NAN);
        Ok(())
    });
    harness.run(threads, case)
}

impl Projection {
    fn of(load: &Load) -> Result<Self> {
        load.no_params()?;
        let Ok([values, weight]) = <[Array; 2]>::try_from(Layout::Reversed.inputs(load)?) else {
            bail!("linear_into takes two inputs");
        };
        let (&[inner, length], &[rows, outer]) = (&values.shape[..], &weight.shape[..]) else {
            return unsupported("this kernel has no batches");
        };
        ensure!(inner == rows, "the weight does not fit the values");
        let (Values::F32(values), Values::F32(weight)) = (values.values, weight.values) else {
            return unsupported("this kernel is for f32 alone");
        };
        Ok(Self {
            weight,
            values,
            result: vec![f32::NAN; outer * length],
            inner,
            outer,
            length,
        })
    }
}
