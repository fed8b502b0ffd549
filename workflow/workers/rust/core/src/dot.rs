//! The axes of one `dot_general`.

use anyhow::{Context, Result};

use crate::{Load, unsupported};

/// Each field has the left operand's axes, then the right one's.
#[derive(Debug, PartialEq)]
pub struct DotAxes {
    pub contracted: [Vec<usize>; 2],
    pub batch: [Vec<usize>; 2],
}

impl DotAxes {
    /// The product of a case's two batches of matrices, laid out by [`crate::Layout::of_matrices`].
    pub fn of_matrices(load: &Load) -> Result<Self> {
        let batch = (2..2 + load.batch_rank()?).collect::<Vec<_>>();
        Ok(Self {
            contracted: [vec![1], vec![0]],
            batch: [batch.clone(), batch],
        })
    }

    /// The product that `subscripts` describe, if its output has the free axes, then the batch.
    pub fn of_subscripts(subscripts: &str) -> Result<Self> {
        let parts = subscripts.split_once("->").and_then(|(inputs, output)| {
            let (lhs, rhs) = inputs.split_once(',')?;
            Some([lhs, rhs, output].map(|labels| labels.chars().collect::<Vec<_>>()))
        });
        let [lhs, rhs, output] =
            parts.context("expected subscripts of the form lhs,rhs->output")?;
        let shared = |batch: bool| -> [Vec<usize>; 2] {
            let pairs = lhs.iter().enumerate().filter_map(|(left, label)| {
                let right = rhs.iter().position(|other| other == label)?;
                (output.contains(label) == batch).then_some((left, right))
            });
            pairs.collect::<(Vec<_>, Vec<_>)>().into()
        };
        let (contracted, batch) = (shared(false), shared(true));
        let left = lhs.iter().filter(|label| !rhs.contains(label));
        let right = rhs.iter().filter(|label| !lhs.contains(label));
        let both = batch[0].iter().map(|&axis| &lhs[axis]);
        if !left.chain(right).chain(both).eq(&output) {
            return unsupported(format!("one dot_general cannot compute {subscripts}"));
        }
        Ok(Self { contracted, batch })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Unsupported;

    #[test]
    fn a_shared_label_is_a_batch_axis_if_the_output_has_it() {
        let axes = DotAxes::of_subscripts("ijb,bjk->ikb").unwrap();
        assert_eq!(axes.contracted, [[1], [1]]);
        assert_eq!(axes.batch, [[2], [0]]);
    }

    #[test]
    fn an_output_that_needs_a_transpose_is_unsupported() {
        let error = DotAxes::of_subscripts("ij,jk->ki").unwrap_err();
        assert!(error.is::<Unsupported>());
    }
}
