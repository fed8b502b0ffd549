//! The `params` of the operations in docs/protocol.md, for [`crate::Load::params`].

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{Array, strides};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub length: NonZeroUsize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Einsum {
    pub subscripts: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    pub subscripts: String,
    pub path: Vec<(usize, usize)>,
}

/// Of a loss and of each of its derivatives.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loss {
    pub sum_of: Summed,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Summed {
    Eigh,
    Lu,
    Matmul,
    Qr,
    Solve,
    SvdS,
}

/// Of a reduction. With no axis, it is over all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reduce {
    pub axis: Option<usize>,
}

/// Of `slice` and `slice_view`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slice {
    pub start: usize,
    pub stop: usize,
    pub step: NonZeroUsize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    pub spelling: Option<SlowerScatter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SlowerScatter {
    FlatIndices,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DynamicSlice {
    pub size: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pad {
    pub width: usize,
}

/// Of a reshape or a broadcast, and of their views.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub shape: Vec<usize>,
}

impl Shape {
    /// The shape under [`crate::Layout::Reversed`].
    pub fn reversed(mut self) -> Vec<usize> {
        self.shape.reverse();
        self.shape
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cast {
    pub dtype: Dtype,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dtype {
    F32,
    F64,
    C32,
    C64,
    I64,
    Bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pinv {
    pub rtol: Option<f64>,
}

/// Of `layer_norm` and `rms_norm`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Norm {
    pub eps: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DecodeBlock {
    pub heads: NonZeroUsize,
}

/// Of `einsum_stream`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stream {
    pub calls: usize,
    pub orders: Vec<usize>,
    pub gaps: Vec<usize>,
}

impl Stream {
    pub const SUBSCRIPTS: &str = "ij,jk->ik";

    /// Each call's square of one input, in the form that [`crate::Input::view`] gives.
    pub fn squares(&self, matrix: &Array) -> Result<Vec<(Array, Vec<usize>)>> {
        let empty = self.orders.is_empty() || self.gaps.is_empty();
        ensure!(!empty, "a stream needs an order and a gap");
        let square = |(&order, gap): (&usize, &usize)| {
            let fits = matches!(matrix.shape[..], [rows, columns] if order <= rows.min(columns));
            ensure!(fits, "{:?} has no square of order {order}", matrix.shape);
            let strides = vec![1, order + gap];
            Ok((matrix.scattered(&[order, order], &strides)?, strides))
        };
        let calls = self.orders.iter().cycle().zip(self.gaps.iter().cycle());
        calls.take(self.calls).map(square).collect()
    }
}

/// Of `transpose_each`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blocks {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

impl Blocks {
    /// Each block in a dense buffer of its own, under a transposed view. The form is that of
    /// [`crate::Input::view`].
    pub fn transposed(&self, matrix: &Array) -> Result<Vec<(Array, Vec<usize>)>> {
        let block = |(height, width)| {
            let fits =
                matches!(matrix.shape[..], [rows, columns] if height <= rows && width <= columns);
            ensure!(fits, "{:?} has no {height}×{width} block", matrix.shape);
            let mut block = matrix.scattered(&[height, width], &[1, height])?;
            block.shape.reverse();
            Ok((block, vec![height, 1]))
        };
        let widths = |&height| self.columns.iter().map(move |&width| (height, width));
        self.rows.iter().flat_map(widths).map(block).collect()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zeros {
    pub size: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Permute {
    pub shape: Vec<usize>,
    /// Axis k of the copy is axis `axes[k]` of the source.
    pub axes: Vec<usize>,
    strides: Option<Vec<usize>>,
}

impl Permute {
    /// The source's strides. Fails unless `axes` is a permutation and the source lies within
    /// `length` elements, so an adapter may hand all three to code that checks nothing.
    pub fn source_strides(&self, length: usize) -> Result<Vec<usize>> {
        let (shape, mut axes) = (&self.shape, self.axes.clone());
        axes.sort_unstable();
        let permutes = axes.into_iter().eq(0..shape.len());
        ensure!(permutes, "axes must name each axis once");
        let size = shape.iter().try_fold(1, |size, n| n.checked_mul(size));
        ensure!(size.is_some(), "the shape is too large");
        let steps = self.strides.clone();
        let steps = steps.unwrap_or_else(|| strides::col_major(shape));
        ensure!(steps.len() == shape.len(), "a view needs a stride an axis");
        let fits = strides::span(shape, &steps).is_some_and(|span| span <= length);
        ensure!(fits, "the view leaves its {length} elements");
        Ok(steps)
    }

    /// Whether the source is all of its `length` elements, in column-major order.
    pub fn is_dense(&self, length: usize) -> Result<bool> {
        let in_order = self.source_strides(length)? == strides::col_major(&self.shape);
        Ok(in_order && self.shape.iter().product::<usize>() == length)
    }

    /// The source's shape and strides in the copy's order of axes, checked likewise.
    pub fn permuted(&self, length: usize) -> Result<(Vec<usize>, Vec<usize>)> {
        let steps = self.source_strides(length)?;
        let pairs = self.axes.iter().map(|&at| (self.shape[at], steps[at]));
        Ok(pairs.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_permutation_must_name_each_axis_and_stay_in_its_memory() {
        let permuted = |axes: &[usize], strides: Option<&[usize]>| {
            let permute = Permute {
                shape: vec![2, 3],
                axes: axes.to_vec(),
                strides: strides.map(Vec::from),
            };
            permute.permuted(6).ok()
        };
        assert_eq!(permuted(&[1, 0], None), Some((vec![3, 2], vec![2, 1])));
        assert_eq!(permuted(&[1, 1], None), None);
        assert_eq!(permuted(&[0], None), None);
        assert_eq!(permuted(&[1, 0], Some(&[1])), None);
        assert_eq!(permuted(&[1, 0], Some(&[1, 3])), None);
        assert_eq!(permuted(&[1, 0], Some(&[1, usize::MAX])), None);
    }
}
