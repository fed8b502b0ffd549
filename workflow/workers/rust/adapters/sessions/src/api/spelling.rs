//! The cases write every call as `x.name(arguments)`. These macros give its real form.
//!
//! The first arm that matches is taken, so a call that differs gets an arm above the last one.

use anyhow::{Result, bail};
use tenferro_tensor::{DType, Tensor};

/// A call on tensors. `$e` is a session, and `$out` a destination.
macro_rules! direct {
    // These are methods of the session, and of no tensor.
    ($e:ident, $x:ident.broadcast_in_dim($($argument:expr),*)) => {
        $e.broadcast_in_dim($x, $($argument),*)
    };
    ($e:ident, $x:ident.dynamic_slice($($argument:expr),*)) => {
        $e.dynamic_slice($x, $($argument),*)
    };
    ($e:ident, $x:ident.dynamic_update_slice($($argument:expr),*)) => {
        $e.dynamic_update_slice($x, $($argument),*)
    };
    ($e:ident, $x:ident.embed_diag($($argument:expr),*)) => {
        $e.embed_diagonal($x, $($argument),*)
    };
    ($e:ident, $x:ident.extract_diag($($argument:expr),*)) => {
        $e.extract_diagonal($x, $($argument),*)
    };
    ($e:ident, $x:ident.reverse($($argument:expr),*)) => {
        $e.reverse($x, $($argument),*)
    };
    ($e:ident, $x:ident.tril($($argument:expr),*)) => {
        $e.tril($x, $($argument),*)
    };
    ($e:ident, $x:ident.triu($($argument:expr),*)) => {
        $e.triu($x, $($argument),*)
    };
    ($e:ident, $parts:ident.concatenate($axis:expr)) => {
        $e.concatenate(&$parts, $axis)
    };
    // So are these, which borrow the configuration that the other forms consume.
    ($e:ident, $x:ident.$name:ident($config:ident.clone())) => {
        $e.$name($x, &$config)
    };
    ($e:ident, $x:ident.$name:ident($y:expr, $config:ident.clone())) => {
        $e.$name($x, $y, &$config)
    };
    ($e:ident, $x:ident.scatter($y:expr, $z:expr, $config:ident.clone())) => {
        $e.scatter($x, $y, $z, &$config)
    };
    // A reduction wants its axes listed.
    ($e:ident, $x:ident.reduce_max($axes:expr)) => {
        $e.reduce_max($x, $crate::api::every_axis_unless($axes, $x))
    };
    ($e:ident, $x:ident.reduce_min($axes:expr)) => {
        $e.reduce_min($x, $crate::api::every_axis_unless($axes, $x))
    };
    ($e:ident, $x:ident.reduce_prod($axes:expr)) => {
        $e.reduce_prod($x, $crate::api::every_axis_unless($axes, $x))
    };
    ($e:ident, $x:ident.reduce_sum($axes:expr)) => {
        $x.reduce_sum($crate::api::every_axis_unless($axes, $x), $e)
    };
    // This is what the later generation's method does.
    ($e:ident, $x:ident.scale_real($factor:expr)) => {
        $x.mul(&$crate::api::scalar_like($x, $factor)?, $e)
    };
    ($e:ident, $x:ident.$name:ident($($argument:expr),*) $(, $out:expr)?) => {
        $x.$name($($argument,)* $e $(, $out)?)
    };
}

/// A call on eager tensors, which enters a session by itself.
macro_rules! eager {
    ($s:ident, $operands:ident.einsum($subscripts:expr)) => {
        $s.pass($operands.einsum($subscripts))
    };
    ($s:ident, $operands:ident.einsum_subscripts($subscripts:expr)) => {
        $s.pass($operands.einsum_subscripts($subscripts))
    };
    ($s:ident, $operation:ident.apply_standard_op($inputs:expr)) => {
        $s.pass(tenferro_ad::extension::apply_standard_op($operation, $inputs))
    };
    ($s:ident, $x:ident.$name:ident($($argument:expr),*)) => {
        $s.pass(tenferro_ad::EagerTensor::$name(&$x, $($argument),*))
    };
}

/// A call on traced tensors.
macro_rules! traced {
    ($x:ident.$name:ident($($argument:expr),*)) => {
        tenferro_runtime::TracedTensor::$name(&$x, $($argument),*)
    };
}

/// An eager call such as `backward`, which finds the backend in its tensor's runtime.
macro_rules! on_engine {
    ($engine:ident, $x:ident.$name:ident($($argument:expr),*)) => {{
        let _ = &$engine;
        $x.$name($($argument),*)
    }};
}

pub(crate) use {direct, eager, on_engine, traced};

/// It allocates nothing, since it is called inside the clock.
#[inline]
pub fn every_axis_unless<'a>(chosen: Option<&'a [usize]>, x: &Tensor) -> &'a [usize] {
    static AXES: [usize; 64] = {
        let (mut axes, mut axis) = ([0; 64], 0);
        while axis < axes.len() {
            axes[axis] = axis;
            axis += 1;
        }
        axes
    };
    chosen.unwrap_or_else(|| &AXES[..x.shape().len()])
}

pub fn scalar_like(x: &Tensor, value: f64) -> Result<Tensor> {
    Ok(match x.dtype() {
        DType::F32 => Tensor::from_vec_col_major(vec![], vec![value as f32])?,
        DType::F64 => Tensor::from_vec_col_major(vec![], vec![value])?,
        other => bail!("expected real values, not {other:?}"),
    })
}
