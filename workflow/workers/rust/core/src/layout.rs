//! Where a column-major library has the axes of the protocol's arrays.

use anyhow::Result;

use crate::{Array, Input, Load};

#[derive(Clone, Copy)]
pub enum Layout {
    /// So many leading axes are batch axes, and the library has those last.
    BatchLast(usize),
    /// Every axis is reversed, which gives the memory of a row-major array.
    Reversed,
}

impl Layout {
    pub const PLAIN: Self = Self::BatchLast(0);

    /// For a case whose first input is a batch of matrices.
    pub fn of_matrices(load: &Load) -> Result<Self> {
        load.batch_rank().map(Self::BatchLast)
    }

    /// A case's inputs, with the library's axes.
    pub fn inputs(self, load: &Load) -> Result<Vec<Array>> {
        load.inputs().iter().map(|each| self.input(each)).collect()
    }

    pub fn input(self, input: &Input) -> Result<Array> {
        let array = input.as_stored()?;
        let axes = self.axes(array.shape.len(), <[usize]>::rotate_left);
        Ok(array.permuted(&axes))
    }

    /// One of the library's results, with the protocol's axes.
    pub fn output(self, array: Array) -> Array {
        let axes = self.axes(array.shape.len(), <[usize]>::rotate_right);
        array.rearranged(&axes, true)
    }

    fn axes(self, rank: usize, rotate: fn(&mut [usize], usize)) -> Vec<usize> {
        let mut axes = (0..rank).collect::<Vec<_>>();
        match self {
            // A loss has no axes, batch axes included.
            Self::BatchLast(batch) => rotate(&mut axes, batch.min(rank)),
            Self::Reversed => axes.reverse(),
        }
        axes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_has_its_batch_axes_first_again() {
        let shape = |layout: Layout, shape| layout.output(Array::new(shape, &[0.0_f64; 24])).shape;
        assert_eq!(shape(Layout::BatchLast(1), &[2, 3, 4]), [4, 2, 3]);
        assert_eq!(shape(Layout::Reversed, &[2, 3, 4]), [4, 3, 2]);
        assert_eq!(shape(Layout::BatchLast(1), &[]), [0; 0]);
    }

    #[test]
    fn a_reversed_output_keeps_its_memory_and_its_strides_follow_its_axes() {
        let mut array = Array::new(&[2, 3], &[1_i64, 2, 3, 4, 5, 6]);
        array.facts.strides = Some(vec![1, 2]);
        let output = Layout::Reversed.output(array.clone());
        assert!(output.row_major && output.values == array.values);
        assert_eq!(output.facts.strides, Some(vec![2, 1]));
    }
}
