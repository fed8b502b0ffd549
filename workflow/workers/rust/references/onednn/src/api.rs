//! The part of oneDNN 3's C interface that the worker calls.

use std::ffi::{c_char, c_int, c_uint, c_void};

use serde::Deserialize;

/// Any of oneDNN's opaque objects.
pub type Raw = *mut c_void;
pub type Status = c_int;
pub type Dims = [i64; 12];

pub const SUCCESS: Status = 0;
pub const UNIMPLEMENTED: Status = 3;
pub const CPU: c_int = 1;
pub const IN_ORDER: c_uint = 1;
pub const OPENMP: c_uint = 2;
pub const ANY_TAG: c_int = 1;
pub const QUERY_IMPLEMENTATION: c_int = 8;
pub const QUERY_ARGUMENT: c_int = 255;

pub const SOURCE: c_int = 1;
pub const DESTINATION: c_int = 17;
pub const WEIGHTS: c_int = 33;
pub const BIAS: c_int = 41;

/// Enums of oneDNN's, which the protocol's parameters name in snake case.
macro_rules! enums {
    ($($name:ident { $($variant:ident = $value:literal),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[repr(C)]
        pub enum $name { $($variant = $value),+ }
    )+};
}

enums! {
    Dtype { F16 = 1, Bf16 = 2, F32 = 3, S32 = 4, S8 = 5, U8 = 6 }
    Propagation { Training = 64, Inference = 96 }
    Fpmath { Strict = 0, Bf16 = 1, F16 = 2, Any = 3, Tf32 = 4 }
    Convolution { Direct = 1, Wino = 2, Auto = 3 }
    Activation {
        Relu = 32, Tanh = 33, Elu = 34, Square = 35, Abs = 36, Sqrt = 37, Linear = 38,
        Logistic = 41, Exp = 42, GeluTanh = 43, Swish = 44, Log = 45, Clip = 46, GeluErf = 49,
        ReluDst = 256, TanhDst = 257, EluDst = 258, SqrtDst = 259, LogisticDst = 260, ExpDst = 261,
    }
}

#[repr(C)]
pub struct Version {
    pub numbers: [c_int; 3],
    hash: *const c_char,
    pub cpu_runtime: c_uint,
    gpu_runtime: c_uint,
}

#[repr(C)]
pub struct Argument {
    pub role: c_int,
    pub memory: Raw,
}

#[rustfmt::skip]
unsafe extern "C" {
    pub safe fn omp_get_max_threads() -> c_int;
    pub safe fn dnnl_version() -> &'static Version;
    pub safe fn dnnl_status2str(status: Status) -> *const c_char;
    pub safe fn dnnl_data_type_size(dtype: Dtype) -> usize;

    pub fn dnnl_engine_create(made: *mut Raw, kind: c_int, index: usize) -> Status;
    pub fn dnnl_engine_destroy(engine: Raw) -> Status;
    pub fn dnnl_stream_create(made: *mut Raw, engine: Raw, flags: c_uint) -> Status;
    pub fn dnnl_stream_wait(stream: Raw) -> Status;
    pub fn dnnl_stream_destroy(stream: Raw) -> Status;

    pub fn dnnl_memory_desc_create_with_tag(
        made: *mut Raw, rank: c_int, dims: &Dims, dtype: Dtype, tag: c_int,
    ) -> Status;
    /// In no header: oneDNN exports it for benchdnn, whose tags need not be in its enum.
    pub fn dnnl_memory_desc_create_with_string_tag(
        made: *mut Raw, rank: c_int, dims: &Dims, dtype: Dtype, tag: *const c_char,
    ) -> Status;
    pub fn dnnl_memory_desc_get_size(layout: Raw) -> usize;
    pub fn dnnl_memory_desc_destroy(layout: Raw) -> Status;
    pub fn dnnl_memory_create(made: *mut Raw, layout: Raw, engine: Raw, data: Raw) -> Status;
    pub fn dnnl_memory_get_memory_desc(memory: Raw, layout: *mut Raw) -> Status;
    pub fn dnnl_memory_get_data_handle(memory: Raw, data: *mut Raw) -> Status;
    pub fn dnnl_memory_destroy(memory: Raw) -> Status;

    pub fn dnnl_primitive_attr_create(made: *mut Raw) -> Status;
    pub fn dnnl_primitive_attr_set_fpmath_mode(attributes: Raw, mode: Fpmath) -> Status;
    pub fn dnnl_primitive_attr_destroy(attributes: Raw) -> Status;
    pub fn dnnl_reorder_primitive_desc_create(
        made: *mut Raw, source: Raw, from: Raw, destination: Raw, to: Raw, attributes: Raw,
    ) -> Status;
    pub fn dnnl_eltwise_forward_primitive_desc_create(
        made: *mut Raw, engine: Raw, propagation: Propagation, algorithm: Activation,
        source: Raw, destination: Raw, alpha: f32, beta: f32, attributes: Raw,
    ) -> Status;
    pub fn dnnl_convolution_forward_primitive_desc_create(
        made: *mut Raw, engine: Raw, propagation: Propagation, algorithm: Convolution,
        source: Raw, weights: Raw, bias: Raw, destination: Raw,
        strides: &Dims, gaps: &Dims, before: &Dims, after: &Dims, attributes: Raw,
    ) -> Status;
    pub fn dnnl_primitive_desc_query(plan: Raw, what: c_int, index: c_int, result: Raw) -> Status;
    pub fn dnnl_primitive_desc_query_md(plan: Raw, what: c_int, index: c_int) -> Raw;
    pub fn dnnl_primitive_desc_destroy(plan: Raw) -> Status;

    pub fn dnnl_primitive_create(made: *mut Raw, plan: Raw) -> Status;
    pub fn dnnl_primitive_execute(
        primitive: Raw, stream: Raw, count: c_int, arguments: *const Argument,
    ) -> Status;
    pub fn dnnl_primitive_destroy(primitive: Raw) -> Status;
}
