//! As in the real adapter, no ordinary build compiles this file.
