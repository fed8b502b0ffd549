//! tenferro's crates. The cases name its types only through this module, so that a port mends a
//! renamed type in one place:
//!
//! ```text
//! pub mod tensor { pub use tenferro_tensor::{Dest as TensorWrite, *}; }
//! ```

#![allow(unused_imports, reason = "a family that does not compile is emptied")]

pub use tenferro_ad as ad;
pub use tenferro_einsum as einsum;
pub use tenferro_fft as fft;
pub use tenferro_linalg as linalg;
pub use tenferro_runtime as runtime;
pub use tenferro_tensor as tensor;
