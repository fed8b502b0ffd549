use anyhow::Result;
use bench_worker::{Load, unsupported};

use crate::api::Engine;
pub use crate::api::Entered as UnderPolicy;

pub struct Policy;

impl Policy {
    pub fn of(load: &Load, _: &mut Engine) -> Result<Self> {
        match load.route_and_variant().1 {
            Some(_) => unsupported("this tenferro has no batch policy"),
            None => Ok(Self),
        }
    }

    pub fn enter<T: Send>(
        &self,
        engine: &mut Engine,
        calls: impl FnOnce(&mut dyn UnderPolicy) -> Result<T> + Send,
    ) -> Result<T> {
        engine.enter(calls)
    }
}
