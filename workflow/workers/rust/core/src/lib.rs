//! The part of a Rust worker that knows no library: the protocol, `.npy` files, the clock, and
//! the bookkeeping of axes and paths.
//!
//! An adapter calls [`serve`] with a function that sets one case up and hands it to
//! [`Harness::run`]. The case lives on that function's stack, so it may borrow its inputs.

mod array;
mod case;
mod clock;
mod counting;
mod device;
mod dot;
mod layout;
mod network;
mod npy;
pub mod onnx;
pub mod params;
mod protocol;
mod region;
mod serve;
pub mod strides;

pub use array::{Array, Element, Facts, Values};
pub use case::{Case, Outputs, Singly, Timed};
pub use clock::{Clock, Mode, in_laps};
pub use counting::Allocated;
pub use device::{Cuda, Device};
pub use dot::DotAxes;
pub use layout::Layout;
pub use network::{Network, Steps};
pub use protocol::{Hello, Input, Load, Unsupported, unsupported};
pub use region::allocator::Counting;
pub use serve::{Harness, serve};
