use anyhow::{Context, Result};
use tenferro_cpu::CpuEngine;

use crate::api::Entered;

/// Clears the plans that direct einsums have left in a CPU engine.
pub fn forget_plans(e: &mut dyn Entered) -> Result<()> {
    let engine = e.as_any_mut().downcast_mut::<CpuEngine>();
    engine.context("not a CPU engine")?.plan_cache().clear();
    Ok(())
}
