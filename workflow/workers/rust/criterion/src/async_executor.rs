//! The runtimes that an async bench can name.

use std::future::Future;

pub trait AsyncExecutor {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T;
}

#[cfg(feature = "async_futures")]
pub struct FuturesExecutor;
#[cfg(feature = "async_smol")]
pub struct SmolExecutor;
#[cfg(feature = "async_std")]
pub struct AsyncStdExecutor;

macro_rules! executors {
    ($($feature:literal $executor:ty => |$this:pat_param, $future:ident| $run:expr;)*) => {
        $(#[cfg(feature = $feature)]
        impl AsyncExecutor for $executor {
            fn block_on<T>(&self, $future: impl Future<Output = T>) -> T {
                let $this = self;
                $run
            }
        })*
    };
}

executors! {
    "async_futures" FuturesExecutor => |_, future| futures::executor::block_on(future);
    "async_smol" SmolExecutor => |_, future| smol::block_on(future);
    "async_std" AsyncStdExecutor => |_, future| async_std::task::block_on(future);
    "async_tokio" tokio::runtime::Runtime => |runtime, future| runtime.block_on(future);
    "async_tokio" &tokio::runtime::Runtime => |runtime, future| (*runtime).block_on(future);
    "async_tokio" tokio::runtime::Handle => |handle, future| handle.block_on(future);
    "async_tokio" &tokio::runtime::Handle => |handle, future| (*handle).block_on(future);
}
