//! The batch policy that a route's variant names.

use anyhow::{Context, Result};
use bench_worker::{Load, unsupported};
use tenferro_cpu::{CpuBatchPolicy, CpuBatchStrategy, CpuEngine, with_batch_policy};
/// What has `dot_general_read` under a policy.
pub use tenferro_tensor::Engine as UnderPolicy;

use crate::api::Engine;

/// Holds a policy that applies only within a scope. Any other policy is set on the engine.
pub struct Policy(Option<CpuBatchPolicy>);

impl Policy {
    pub fn of(load: &Load, engine: &mut Engine) -> Result<Self> {
        let Some(variant) = load.route_and_variant().1 else {
            return Ok(Self(None));
        };
        let policy = named(load, variant, cpu(engine)?.batch_policy())?;
        if variant.starts_with("scoped-") {
            return Ok(Self(Some(policy)));
        }
        cpu(engine)?.set_batch_policy(policy);
        Ok(Self(None))
    }

    pub fn enter<T>(
        &self,
        engine: &mut Engine,
        calls: impl FnOnce(&mut dyn UnderPolicy) -> Result<T>,
    ) -> Result<T> {
        match self.0 {
            Some(policy) => with_batch_policy(cpu(engine)?, policy, calls)?,
            None => calls(engine.get()),
        }
    }
}

fn cpu(engine: &mut Engine) -> Result<&mut CpuEngine> {
    engine
        .get()
        .as_any_mut()
        .downcast_mut()
        .context("not a CPU engine")
}

fn named(load: &Load, variant: &str, usual: CpuBatchPolicy) -> Result<CpuBatchPolicy> {
    Ok(match variant {
        "backend-outer-min-items-4096" | "scoped-outer-min-items-4096" => {
            usual.with_model(usual.model.with_min_items(4096))
        }
        "backend-lane-min-work-0" | "scoped-lane-min-work-0" => {
            usual.with_model(usual.model.with_min_work_per_lane_ns(0.0))
        }
        "forced-sequential" => usual.with_strategy(CpuBatchStrategy::Sequential),
        // The names of these two routes differ from tenferro's names for the strategies.
        "forced-outer-parallel" => usual.with_strategy(CpuBatchStrategy::Outer),
        "forced-provider-items" => usual.with_strategy(CpuBatchStrategy::Inner),
        "forced-whole-batch-vendor" => {
            return unsupported("tenferro has no strategy that hands a whole batch to the vendor");
        }
        _ => return load.unknown_route(),
    })
}
