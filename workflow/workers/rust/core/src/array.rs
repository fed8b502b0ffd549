//! Arrays on their way between `.npy` files and a library. In memory they are column-major.

use std::{
    fs::File,
    io::{BufReader, BufWriter, Read},
    path::Path,
};

use anyhow::{Context, Result};
use npyz::{AutoSerialize, NpyFile, Order, WriteOptions, WriterBuilder};
use num_complex::{Complex32, Complex64};

use crate::{Input, unsupported};

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    C32(Vec<Complex32>),
    C64(Vec<Complex64>),
    I64(Vec<i64>),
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
        }
    };
}

pub trait Element: Copy + AutoSerialize {
    /// A value that fails any check which it reaches.
    const POISON: Self;

    fn wrap(values: Vec<Self>) -> Values;
}

macro_rules! element {
    ($type:ty, $variant:ident, $poison:expr) => {
        impl Element for $type {
            const POISON: Self = $poison;

            fn wrap(values: Vec<Self>) -> Values {
                Values::$variant(values)
            }
        }
    };
}

element!(f32, F32, f32::NAN);
element!(f64, F64, f64::NAN);
element!(Complex32, C32, Complex32::new(f32::NAN, f32::NAN));
element!(Complex64, C64, Complex64::new(f64::NAN, f64::NAN));
element!(i64, I64, i64::MIN);

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Values,
}

impl Input {
    pub fn rank(&self) -> Result<usize> {
        Ok(open(&self.path)?.shape().len())
    }

    /// The input as a dense array.
    pub fn dense(&self) -> Result<Array> {
        if self.strides.is_some() {
            return unsupported("this route takes no views");
        }
        Array::read(&self.path)
    }

    /// The input's shape with the buffer under its view, and the view's strides.
    /// Whatever the view skips is poisoned.
    pub fn view(&self) -> Result<(Array, Vec<usize>)> {
        let Array { shape, values } = Array::read(&self.path)?;
        let strides = self.strides.clone().unwrap_or_else(|| col_major(&shape));
        let values = with_values!(values, |values| scatter(&values, &shape, &strides));
        Ok((Array { shape, values }, strides))
    }
}

impl Array {
    pub fn new<T: Element>(shape: &[usize], values: &[T]) -> Self {
        Self {
            shape: shape.to_vec(),
            values: T::wrap(values.to_vec()),
        }
    }

    /// The same array, but poison throughout.
    pub fn poisoned(mut self) -> Self {
        with_values!(&mut self.values, |values| values.fill(Element::POISON));
        self
    }

    /// Axis k of the result is axis `axes[k]` of this array.
    pub fn permuted(self, axes: &[usize]) -> Self {
        if axes.is_sorted() {
            return self;
        }
        let pick = |of: &[usize]| axes.iter().map(|&axis| of[axis]).collect::<Vec<_>>();
        let (shape, strides) = (pick(&self.shape), pick(&col_major(&self.shape)));
        let values = with_values!(&self.values, |values| Element::wrap(gather(
            values, &shape, &strides
        )));
        Self { shape, values }
    }

    fn read(path: &Path) -> Result<Self> {
        let file = open(path)?;
        let shape = file.shape().iter().map(|&n| n as usize).collect::<Vec<_>>();
        let values = match file.dtype().descr().trim_matches('\'') {
            "<f4" => Values::F32(read_values(file, &shape)?),
            "<f8" => Values::F64(read_values(file, &shape)?),
            "<c8" => Values::C32(read_values(file, &shape)?),
            "<c16" => Values::C64(read_values(file, &shape)?),
            "<i8" => Values::I64(read_values(file, &shape)?),
            other => return unsupported(format!("dtype {other}")),
        };
        Ok(Self { shape, values })
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        with_values!(&self.values, |values| write_values(
            values,
            &self.shape,
            path
        ))
    }
}

/// Reads the header, and no values yet.
fn open(path: &Path) -> Result<NpyFile<BufReader<File>>> {
    let file = File::open(path).with_context(|| format!("opening {}", path.display()))?;
    Ok(NpyFile::new(BufReader::new(file))?)
}

fn read_values<T: Element + npyz::Deserialize>(
    file: NpyFile<impl Read>,
    shape: &[usize],
) -> Result<Vec<T>> {
    let strides = file
        .strides()
        .iter()
        .map(|&n| n as usize)
        .collect::<Vec<_>>();
    Ok(gather(&file.into_vec()?, shape, &strides))
}

fn write_values<T: Element>(values: &[T], shape: &[usize], path: &Path) -> Result<()> {
    let mut writer = WriteOptions::new()
        .default_dtype()
        .shape(&shape.iter().map(|&n| n as u64).collect::<Vec<_>>())
        .order(Order::Fortran)
        .writer(BufWriter::new(File::create(path)?))
        .begin_nd()?;
    writer.extend(values.iter().copied())?;
    Ok(writer.finish()?)
}

fn col_major(shape: &[usize]) -> Vec<usize> {
    (0..shape.len())
        .map(|axis| shape[..axis].iter().product())
        .collect()
}

/// Where each element lies under `strides`, in column-major order.
fn offsets(shape: &[usize], strides: &[usize]) -> impl Iterator<Item = usize> {
    let (mut index, mut next) = (vec![0; shape.len()], 0);
    (0..shape.iter().product()).map(move |_: usize| {
        let offset = next;
        for axis in 0..shape.len() {
            index[axis] += 1;
            next += strides[axis];
            if index[axis] < shape[axis] {
                break;
            }
            index[axis] = 0;
            next -= shape[axis] * strides[axis];
        }
        offset
    })
}

fn gather<T: Element>(values: &[T], shape: &[usize], strides: &[usize]) -> Vec<T> {
    offsets(shape, strides).map(|at| values[at]).collect()
}

fn scatter<T: Element>(values: &[T], shape: &[usize], strides: &[usize]) -> Values {
    let length = offsets(shape, strides).max().map_or(0, |last| last + 1);
    let mut buffer = vec![T::POISON; length];
    for (at, &value) in offsets(shape, strides).zip(values) {
        buffer[at] = value;
    }
    T::wrap(buffer)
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
    fn a_view_has_its_values_at_its_strides_and_poison_between() {
        let gap = i64::POISON;
        let scattered = |strides| scatter(&[1_i64, 2, 3, 4], &[2, 2], strides);
        assert_eq!(scattered(&[2, 1]), Values::I64(vec![1, 3, 2, 4]));
        assert_eq!(scattered(&[1, 3]), Values::I64(vec![1, 2, gap, 3, 4]));
    }
}
