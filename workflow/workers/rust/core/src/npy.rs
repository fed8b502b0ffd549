//! `.npy` files, whose values are read and written in one piece.

use std::{
    fs::File,
    io::{BufReader, Read, Write},
    path::Path,
    slice,
};

use anyhow::{Context, Result};
use npyz::{NpyHeader, Order};

use crate::{Array, Element, Values, unsupported, with_values};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "the files are little-endian"
);

pub(crate) fn shape(path: &Path) -> Result<Vec<usize>> {
    Ok(extents(&open(path)?.0))
}

/// The array has the file's order.
pub(crate) fn read(path: &Path) -> Result<Array> {
    let (header, mut file) = open(path)?;
    let shape = extents(&header);
    let length = shape.iter().product();
    let mut values = match header.dtype().descr().trim_matches('\'') {
        "<f4" => Values::F32(vec![0.0; length]),
        "<f8" => Values::F64(vec![0.0; length]),
        "<c8" => Values::C32(vec![Default::default(); length]),
        "<c16" => Values::C64(vec![Default::default(); length]),
        "<i8" => Values::I64(vec![0; length]),
        "|b1" => Values::Bool(Vec::new()),
        other => return unsupported(format!("dtype {other}")),
    };
    let filled = if let Values::Bool(flags) = &mut values {
        let mut bytes = vec![0; length];
        let filled = file.read_exact(&mut bytes);
        flags.extend(bytes.iter().map(|&byte| byte != 0));
        filled
    } else {
        with_values!(&mut values, |values| {
            let size = size_of_val(values.as_slice());
            // SAFETY: these are numbers, which have no padding and no invalid bit patterns.
            file.read_exact(unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size) })
        })
    };
    filled.with_context(|| format!("reading {}", path.display()))?;
    let mut array = Array::from_values(&shape, values);
    array.row_major = header.order() == Order::C;
    Ok(array)
}

pub(crate) fn write(array: &Array, path: &Path) -> Result<()> {
    let (descr, bytes) = with_values!(&array.values, |values| {
        let size = size_of_val(values.as_slice());
        // SAFETY: none of these types has padding.
        let bytes = unsafe { slice::from_raw_parts(values.as_ptr().cast::<u8>(), size) };
        (descr(values), bytes)
    });
    let shape = array.shape.iter().map(|extent| format!("{extent},"));
    let header = format!(
        "{{'descr': '{descr}', 'fortran_order': {}, 'shape': ({})}}",
        if array.row_major { "False" } else { "True" },
        shape.collect::<String>(),
    );
    // The values start at a multiple of 64 bytes, so that they are aligned in a mapped file.
    const PREAMBLE: usize = 10;
    let width = (PREAMBLE + header.len() + 1).next_multiple_of(64) - PREAMBLE - 1;
    let mut file = File::create(path)?;
    file.write_all(b"\x93NUMPY\x01\x00")?;
    file.write_all(&u16::try_from(width + 1)?.to_le_bytes())?;
    file.write_all(format!("{header:width$}\n").as_bytes())?;
    Ok(file.write_all(bytes)?)
}

fn descr<T: Element>(_: &[T]) -> &'static str {
    T::DESCR
}

fn open(path: &Path) -> Result<(NpyHeader, BufReader<File>)> {
    let file = File::open(path).with_context(|| format!("opening {}", path.display()))?;
    let mut file = BufReader::new(file);
    Ok((NpyHeader::from_reader(&mut file)?, file))
}

fn extents(header: &NpyHeader) -> Vec<usize> {
    header.shape().iter().map(|&n| n as usize).collect()
}

#[cfg(test)]
mod tests {
    use std::{env, fs, process};

    use num_complex::Complex64;

    use super::*;
    use crate::Layout;

    #[test]
    fn what_is_written_is_read_back_and_a_short_file_is_an_error() {
        let path = env::temp_dir().join(format!("bench-worker-{}.npy", process::id()));
        for array in [
            Array::new(&[], &[Complex64::new(1.0, 2.0)]),
            Array::new(&[3], &[true, false, true]),
            Array::new(&[2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]),
            Layout::Reversed.output(Array::new(&[2, 3], &[1_i64, 2, 3, 4, 5, 6])),
        ] {
            write(&array, &path).unwrap();
            assert_eq!(read(&path).unwrap(), array);
        }
        let whole = fs::read(&path).unwrap();
        fs::write(&path, &whole[..whole.len() - 1]).unwrap();
        assert!(read(&path).is_err());
        fs::remove_file(path).unwrap();
    }
}
