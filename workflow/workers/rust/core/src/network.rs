//! A contraction along a given path, and its pairwise steps for a call that takes no path.

use anyhow::{Context, Result, ensure};

use crate::params::Contract;

type Labels = Vec<u32>;

pub struct Network {
    terms: Vec<Labels>,
    output: Labels,
    pub path: Vec<(usize, usize)>,
}

/// A path as one contraction after another, each with the library's subscripts `S`.
pub struct Steps<S>(Vec<Step<S>>);

struct Step<S> {
    /// Numbered through the inputs, then the steps' results.
    operands: [usize; 2],
    subscripts: S,
}

impl Network {
    /// For operands in [`crate::Layout::Reversed`].
    pub fn reversed(Contract { subscripts, path }: Contract) -> Result<Self> {
        let (terms, output) = subscripts
            .split_once("->")
            .context("no -> in the subscripts")?;
        let reversed = |term: &str| term.chars().rev().map(u32::from).collect();
        Ok(Self {
            terms: terms.split(',').map(reversed).collect(),
            output: reversed(output),
            path,
        })
    }

    /// The whole contraction's subscripts, which `spell` makes of the terms and the output.
    pub fn subscripts<S>(&self, spell: impl Fn(&[&[u32]], &[u32]) -> S) -> S {
        let terms = self.terms.iter().map(Vec::as_slice).collect::<Vec<_>>();
        spell(&terms, &self.output)
    }

    pub fn steps<S>(&self, spell: impl Fn(&[&[u32]], &[u32]) -> S) -> Result<Steps<S>> {
        let mut live = self.terms.iter().cloned().enumerate().collect::<Vec<_>>();
        let mut steps = Vec::new();
        for &(one, other) in &self.path {
            let (first, second) = (one.min(other), one.max(other));
            ensure!(
                first < second && second < live.len(),
                "the path does not fit"
            );
            let ((right, rhs), (left, lhs)) = (live.remove(second), live.remove(first));
            let kept = if live.is_empty() {
                self.output.clone()
            } else {
                product(&lhs, &rhs, |label| {
                    self.output.contains(label) || live.iter().any(|(_, term)| term.contains(label))
                })
            };
            let subscripts = spell(&[&lhs, &rhs], &kept);
            live.push((self.terms.len() + steps.len(), kept));
            steps.push(Step {
                operands: [left, right],
                subscripts,
            });
        }
        Ok(Steps(steps))
    }
}

/// The needed labels in the order in which a product leaves them: free ones, then the batch.
fn product(lhs: &[u32], rhs: &[u32], needed: impl Fn(&u32) -> bool) -> Labels {
    let labels = lhs.iter().chain(rhs).copied().filter(needed);
    let (shared, free): (Labels, Labels) =
        labels.partition(|label| lhs.contains(label) && rhs.contains(label));
    let mut kept = Labels::new();
    for label in free.into_iter().chain(shared) {
        if !kept.contains(&label) {
            kept.push(label);
        }
    }
    kept
}

impl<S> Steps<S> {
    pub fn replay<T>(
        &self,
        inputs: &[T],
        mut contract: impl FnMut([&T; 2], &S) -> Result<T>,
    ) -> Result<T> {
        let mut results = Vec::<Option<T>>::with_capacity(self.0.len());
        for Step {
            operands,
            subscripts,
        } in &self.0
        {
            // Taking a partial result frees it as soon as it has been used.
            let taken = operands.map(|at| results[at.checked_sub(inputs.len())?].take());
            let operand = |side: usize| {
                taken[side]
                    .as_ref()
                    .unwrap_or_else(|| &inputs[operands[side]])
            };
            results.push(Some(contract([operand(0), operand(1)], subscripts)?));
        }
        results.pop().flatten().context("the path is empty")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(subscripts: &str, path: &[(usize, usize)]) -> Result<Steps<String>> {
        let (subscripts, path) = (subscripts.into(), path.into());
        Network::reversed(Contract { subscripts, path })?.steps(|_, output| {
            output
                .iter()
                .filter_map(|&label| char::from_u32(label))
                .collect()
        })
    }

    #[test]
    fn a_result_joins_the_end_of_the_operands_with_its_batch_axes_last() {
        let steps = steps("bij,bjk,bkl->bil", &[(2, 1), (0, 1)]).unwrap();
        let result = steps.replay(&["A", "B", "C"].map(String::from), |[lhs, rhs], output| {
            Ok(format!("({lhs} {rhs}){output}"))
        });
        assert_eq!(result.unwrap(), "(A (B C)jlb)lib");
    }

    #[test]
    fn a_path_that_names_no_two_operands_is_an_error() {
        assert!(steps("i,i->", &[(0, 0)]).is_err());
        assert!(steps("i,i->", &[(0, 2)]).is_err());
    }
}
