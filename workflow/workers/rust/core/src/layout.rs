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
        let inward = |input: &Input| Ok(self.moved(input.dense()?, <[usize]>::rotate_left));
        load.inputs().iter().map(inward).collect()
    }

    /// One of the library's results, with the protocol's axes.
    pub fn output(self, array: Array) -> Array {
        self.moved(array, <[usize]>::rotate_right)
    }

    fn moved(self, array: Array, rotate: fn(&mut [usize], usize)) -> Array {
        let mut axes = (0..array.shape.len()).collect::<Vec<_>>();
        match self {
            // A loss has no axes, batch axes included.
            Self::BatchLast(batch) => rotate(&mut axes, batch.min(array.shape.len())),
            Self::Reversed => axes.reverse(),
        }
        array.permuted(&axes)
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
}
