//! Arrays on their way between `.npy` files and a library, which sees them column-major.

use anyhow::{Context, Result, ensure};
use num_complex::{Complex32, Complex64};
use serde::Serialize;

use crate::{
    Allocated, Device, Input, npy,
    strides::{self, col_major, row_major},
    unsupported,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    C32(Vec<Complex32>),
    C64(Vec<Complex64>),
    I64(Vec<i64>),
    Bool(Vec<bool>),
}

/// Evaluates the body with the name bound to the vector inside [`Values`], whatever its type.
#[macro_export]
macro_rules! with_values {
    ($values:expr, |$name:ident| $body:expr) => {
        match $values {
            $crate::Values::F32($name) => $body,
            $crate::Values::F64($name) => $body,
            $crate::Values::C32($name) => $body,
            $crate::Values::C64($name) => $body,
            $crate::Values::I64($name) => $body,
            $crate::Values::Bool($name) => $body,
        }
    };
}

pub trait Element: Copy + Default {
    /// A value that fails any check which it reaches. Only `bool` has none to spare.
    const POISON: Self;
    /// NumPy's name for the type.
    const DESCR: &'static str;

    fn wrap(values: Vec<Self>) -> Values;

    fn slice(values: &Values) -> Option<&[Self]>;
}

macro_rules! element {
    ($type:ty, $variant:ident, $descr:literal, $poison:expr) => {
        impl Element for $type {
            const POISON: Self = $poison;
            const DESCR: &'static str = $descr;

            fn wrap(values: Vec<Self>) -> Values {
                Values::$variant(values)
            }

            fn slice(values: &Values) -> Option<&[Self]> {
                match values {
                    Values::$variant(values) => Some(values),
                    _ => None,
                }
            }
        }
    };
}

element!(f32, F32, "<f4", f32::NAN);
element!(f64, F64, "<f8", f64::NAN);
element!(Complex32, C32, "<c8", Complex32::new(f32::NAN, f32::NAN));
element!(Complex64, C64, "<c16", Complex64::new(f64::NAN, f64::NAN));
element!(i64, I64, "<i8", i64::MIN);
element!(bool, Bool, "|b1", true);

/// What a worker says of an output beside its values.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Facts {
    /// The library's own, in elements.
    pub strides: Option<Vec<usize>>,
    pub aliases_input: bool,
    /// Where the library had it.
    pub device: Device,
    pub allocated: Option<Allocated>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    /// Column-major, except in what [`crate::Layout::output`] gives, which is only to be written.
    pub values: Values,
    pub facts: Facts,
    pub(crate) row_major: bool,
}

impl Input {
    pub fn shape(&self) -> Result<Vec<usize>> {
        npy::shape(&self.path)
    }

    pub fn is_view(&self) -> bool {
        self.strides.is_some()
    }

    pub fn rank(&self) -> Result<usize> {
        Ok(self.shape()?.len())
    }

    /// The input as a dense array.
    pub fn dense(&self) -> Result<Array> {
        Ok(self.as_stored()?.col_major())
    }

    pub(crate) fn as_stored(&self) -> Result<Array> {
        if self.is_view() {
            return unsupported("this route takes no views");
        }
        npy::read(&self.path)
    }

    /// The input's shape with the buffer under its view, and the view's strides.
    /// Whatever the view skips is poisoned.
    pub fn view(&self) -> Result<(Array, Vec<usize>)> {
        let array = npy::read(&self.path)?;
        let strides = self.strides.clone();
        let strides = strides.unwrap_or_else(|| col_major(&array.shape));
        Ok((array.scattered(&array.shape, &strides)?, strides))
    }
}

impl Array {
    pub fn new<T: Element>(shape: &[usize], values: &[T]) -> Self {
        Self::from_vec(shape, values.to_vec())
    }

    pub fn from_vec<T: Element>(shape: &[usize], values: Vec<T>) -> Self {
        Self::from_values(shape, T::wrap(values))
    }

    pub fn from_values(shape: &[usize], values: Values) -> Self {
        Self {
            shape: shape.to_vec(),
            values,
            facts: Facts::default(),
            row_major: false,
        }
    }

    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        T::slice(&self.values).with_context(|| format!("expected an array of {}", T::DESCR))
    }

    /// A dense array of poison with this shape and type, whatever buffer lies under this one.
    pub fn poisoned(&self) -> Self {
        fn poison<T: Element>(_: &[T], length: usize) -> Values {
            T::wrap(vec![T::POISON; length])
        }
        let length = self.shape.iter().product();
        let values = with_values!(&self.values, |values| poison(values, length));
        Self::from_values(&self.shape, values)
    }

    /// Axis k of the result is axis `axes[k]` of this array. Values move only if they must.
    pub fn permuted(self, axes: &[usize]) -> Self {
        self.rearranged(axes, false)
    }

    /// The arrays along the last axis.
    pub fn unstacked(&self) -> Result<Vec<Self>> {
        let (&count, shape) = self.shape.split_last().context("a scalar has no parts")?;
        let size = shape.iter().product::<usize>();
        Ok(with_values!(&self.values, |values| (0..count)
            .map(|part| Self::new(shape, &values[part * size..][..size]))
            .collect()))
    }

    /// Joins arrays of one shape, type and device along a new last axis.
    pub fn stacked(parts: &[Self]) -> Result<Self> {
        let (first, rest) = parts.split_first().context("nothing to stack")?;
        let (mut values, device) = (first.values.clone(), first.facts.device);
        for part in rest {
            ensure!(part.shape == first.shape, "the parts differ in shape");
            ensure!(part.facts.device == device, "the parts differ in device");
            with_values!(&mut values, |all| all.extend_from_slice(part.as_slice()?));
        }
        let shape = [&first.shape, &[parts.len()][..]].concat();
        let mut whole = Self::from_values(&shape, values);
        whole.facts.device = device;
        Ok(whole)
    }

    /// As [`Self::permuted`]. `any_order` lets the result be row-major where that saves a copy.
    pub(crate) fn rearranged(mut self, axes: &[usize], any_order: bool) -> Self {
        let pick = |of: &[usize]| axes.iter().map(|&axis| of[axis]).collect::<Vec<_>>();
        let (shape, steps) = (pick(&self.shape), pick(&self.strides()));
        let ready = strides::agree(&shape, &steps, &col_major(&shape));
        self.row_major = !ready && any_order && strides::agree(&shape, &steps, &row_major(&shape));
        if !ready && !self.row_major {
            with_values!(&mut self.values, |values| {
                *values = strides::gather(values, &shape, &steps)
            });
        }
        self.facts.strides = self.facts.strides.as_deref().map(pick);
        Self { shape, ..self }
    }

    /// The leading corner of this shape, in a buffer with these strides and poison between.
    pub(crate) fn scattered(&self, shape: &[usize], steps: &[usize]) -> Result<Self> {
        ensure!(steps.len() == shape.len(), "a view needs a stride an axis");
        let length = strides::span(shape, steps).context("the strides are too large")?;
        Ok(with_values!(&self.values, |values| {
            let mut buffer = vec![Element::POISON; length];
            strides::copy(shape, (values, &self.strides()), (&mut buffer, steps));
            Self::from_vec(shape, buffer)
        }))
    }

    fn col_major(self) -> Self {
        let axes = (0..self.shape.len()).collect::<Vec<_>>();
        self.permuted(&axes)
    }

    fn strides(&self) -> Vec<usize> {
        if self.row_major {
            row_major(&self.shape)
        } else {
            col_major(&self.shape)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn permuting_moves_axes_and_values_together() {
        let moved = Array::new(&[2, 1, 3], &[1_i64, 2, 3, 4, 5, 6]).permuted(&[2, 0, 1]);
        assert_eq!(moved, Array::new(&[3, 2, 1], &[1_i64, 3, 5, 2, 4, 6]));
    }

    #[test]
    fn reversing_a_row_major_array_copies_nothing() {
        let mut stored = Array::new(&[2, 3], &[1_i64, 2, 3, 4, 5, 6]);
        stored.row_major = true;
        let address = |array: &Array| array.as_slice::<i64>().unwrap().as_ptr();
        let before = address(&stored);
        assert_eq!(address(&stored.permuted(&[1, 0])), before);
    }

    #[test]
    fn a_view_has_its_values_at_its_strides_and_poison_between() {
        let (gap, array) = (i64::POISON, Array::new(&[2, 2], &[1_i64, 2, 3, 4]));
        let scattered = |strides| array.scattered(&[2, 2], strides).unwrap().values;
        assert_eq!(scattered(&[2, 1]), Values::I64(vec![1, 3, 2, 4]));
        assert_eq!(scattered(&[1, 3]), Values::I64(vec![1, 2, gap, 3, 4]));
    }

    #[test]
    fn stacking_undoes_unstacking() {
        let whole = Array::new(&[2, 3], &[1_i64, 2, 3, 4, 5, 6]);
        let parts = whole.unstacked().unwrap();
        assert_eq!(parts[1], Array::new(&[2], &[3_i64, 4]));
        assert_eq!(Array::stacked(&parts).unwrap(), whole);
    }

    #[test]
    fn one_part_on_the_host_cannot_hide_in_a_stack_from_the_card() {
        let on_host = Array::new(&[], &[1_i64]);
        let mut on_card = on_host.clone();
        on_card.facts.device = Device::Cuda;
        let whole = Array::stacked(&[on_card.clone(), on_card.clone()]).unwrap();
        assert_eq!(whole.facts.device, Device::Cuda);
        assert!(Array::stacked(&[on_card, on_host]).is_err());
    }
}
