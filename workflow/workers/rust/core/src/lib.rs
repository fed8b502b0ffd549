//! The part of a Rust worker that knows no library: the protocol, `.npy` files and the clock.
//!
//! An adapter calls [`serve`] with a function that sets one case up and hands it to
//! [`Harness::run`]. The case lives on that function's stack, so it may borrow its inputs.

mod array;
mod clock;
mod protocol;
mod serve;

pub use array::{Array, Element, Values};
pub use clock::{Case, Outputs, Timed};
pub use protocol::{Hello, Input, Load, Unsupported, unsupported};
pub use serve::{Harness, serve};
