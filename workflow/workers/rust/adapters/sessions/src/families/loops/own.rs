use anyhow::Result;

use crate::api::Entered;

/// A direct einsum keeps no plan from one call to the next.
pub fn forget_plans(_: &mut dyn Entered) -> Result<()> {
    Ok(())
}
