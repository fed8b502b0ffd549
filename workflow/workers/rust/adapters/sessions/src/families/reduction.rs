use anyhow::Result;
use bench_worker::{Harness, Layout, Load, params};

use super::Operation;
use crate::forms::{Forms, eager_and_traced};

/// A session wants its axes listed, where an eager or traced tensor takes `None` for all.
macro_rules! reduction {
    ($method:ident) => {
        |load: &Load, harness: &mut Harness| {
            let (chosen, listed) = axes(load)?;
            let forms = Forms::new(1, Layout::PLAIN).direct(|s, x| s.$method(&x[0], &listed));
            eager_and_traced!(forms, |x| x[0].$method(chosen.as_deref())).serve(load, harness)
        }
    };
}

pub const OPERATIONS: &[Operation] = &[
    ("max", reduction!(reduce_max)),
    ("min", reduction!(reduce_min)),
    ("prod", reduction!(reduce_prod)),
    ("sum", reduction!(reduce_sum)),
];

fn axes(load: &Load) -> Result<(Option<Vec<usize>>, Vec<usize>)> {
    let chosen = load.params::<params::Reduce>()?.axis.map(|axis| vec![axis]);
    let [values] = load.operands()?;
    let all = (0..values.rank()?).collect();
    Ok((chosen.clone(), chosen.unwrap_or(all)))
}
