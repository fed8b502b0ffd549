//! The cases write every call as `x.name(arguments)`. These macros give its real form.
//!
//! The first arm that matches is taken, so a call that differs gets an arm above the last one.

/// A call on tensors. `$e` is an entered engine, and `$out` a destination.
macro_rules! direct {
    ($e:ident, $parts:ident.concatenate($axis:expr)) => {
        tenferro_tensor::Tensor::concatenate(&$parts, $axis, $e)
    };
    ($e:ident, $x:ident.$name:ident($($argument:expr),*) $(, $out:expr)?) => {
        $x.$name($($argument,)* $e $(, $out)?)
    };
}

/// A call on eager tensors, in the session `$s`.
macro_rules! eager {
    ($s:ident, $operation:ident.apply_standard_op($inputs:expr)) => {
        $s.apply_standard_op($operation, $inputs)
    };
    ($s:ident, $x:ident.$name:ident($($argument:expr),*)) => {
        $s.$name(&$x, $($argument),*)
    };
}

/// A call on traced tensors.
macro_rules! traced {
    ($x:ident.$name:ident($($argument:expr),*)) => {
        tenferro_runtime::TracedTensor::$name(&$x, $($argument),*)
    };
}

/// An eager call outside any session, such as `backward`.
macro_rules! on_engine {
    ($engine:ident, $x:ident.$name:ident($($argument:expr),*)) => {
        $x.$name($engine.get(), $($argument),*)
    };
}

pub(crate) use {direct, eager, on_engine, traced};
