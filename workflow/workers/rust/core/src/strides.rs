//! Copies between layouts. Strides are in elements.

/// A block of so many elements stays in the first cache, on both sides of a copy.
const BLOCK: usize = 1024;

pub fn col_major(shape: &[usize]) -> Vec<usize> {
    (0..shape.len())
        .map(|axis| shape[..axis].iter().product())
        .collect()
}

pub fn row_major(shape: &[usize]) -> Vec<usize> {
    (0..shape.len())
        .map(|axis| shape[axis + 1..].iter().product())
        .collect()
}

/// Whether two sets of strides put every element in the same place.
pub(crate) fn agree(shape: &[usize], first: &[usize], second: &[usize]) -> bool {
    (0..shape.len()).all(|axis| shape[axis] <= 1 || first[axis] == second[axis])
}

/// How many elements a buffer needs under this view, if that can be counted.
pub(crate) fn span(shape: &[usize], strides: &[usize]) -> Option<usize> {
    if shape.contains(&0) {
        return Some(0);
    }
    let mut axes = shape.iter().zip(strides);
    axes.try_fold(1, |span: usize, (extent, stride)| {
        span.checked_add((extent - 1).checked_mul(*stride)?)
    })
}

/// The elements of a view, in column-major order.
pub fn gather<T: Copy + Default>(values: &[T], shape: &[usize], strides: &[usize]) -> Vec<T> {
    let mut dense = vec![T::default(); shape.iter().product()];
    copy(shape, (values, strides), (&mut dense, &col_major(shape)));
    dense
}

pub(crate) fn copy<T: Copy>(
    shape: &[usize],
    (source, from): (&[T], &[usize]),
    (target, to): (&mut [T], &[usize]),
) {
    if !shape.contains(&0) {
        let axes = (0..shape.len()).map(|axis| Axis {
            extent: shape[axis],
            from: from[axis],
            to: to[axis],
        });
        halve(&mut axes.collect::<Vec<_>>(), source, target);
    }
}

#[derive(Clone, Copy)]
struct Axis {
    extent: usize,
    from: usize,
    to: usize,
}

/// Cuts the axis that lies furthest from neighbouring memory on both sides, until a block is left.
fn halve<T: Copy>(axes: &mut [Axis], source: &[T], target: &mut [T]) {
    if axes.iter().map(|axis| axis.extent).product::<usize>() <= BLOCK {
        let mut axes = axes.to_vec();
        axes.retain(|axis| axis.extent > 1);
        axes.sort_by_key(|axis| axis.extent);
        return walk(&axes, source, target);
    }
    let reach = |&at: &usize| (axes[at].extent - 1) * axes[at].from.min(axes[at].to).max(1);
    let at = (0..axes.len()).max_by_key(reach).expect("an axis");
    let Axis { extent, from, to } = axes[at];
    let half = extent / 2;
    axes[at].extent = half;
    halve(axes, source, target);
    axes[at].extent = extent - half;
    halve(axes, &source[half * from..], &mut target[half * to..]);
    axes[at].extent = extent;
}

/// The last axis is the innermost loop.
fn walk<T: Copy>(axes: &[Axis], source: &[T], target: &mut [T]) {
    match *axes {
        [] => target[0] = source[0],
        [Axis { extent, from, to }] => {
            (0..extent).for_each(|at| target[at * to] = source[at * from]);
        }
        [Axis { extent, from, to }, ref inner @ ..] => {
            (0..extent).for_each(|at| walk(inner, &source[at * from..], &mut target[at * to..]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_many_blocks_puts_each_element_in_its_place() {
        let (shape, values) = ([37, 5, 61], (0..37 * 5 * 61).collect::<Vec<_>>());
        for strides in [[305, 61, 1], [5, 1, 185], [1, 0, 37]] {
            let offset =
                |at| at % 37 * strides[0] + at / 37 % 5 * strides[1] + at / 185 * strides[2];
            let expected = (0..values.len()).map(offset).collect::<Vec<_>>();
            assert_eq!(gather(&values, &shape, &strides), expected);
        }
    }
}
