//! Where a case runs.

use std::panic;

use anyhow::{Error, Result, anyhow};
use serde::{Deserialize, Serialize};

/// The loader's words, which follow the library's name, and tenferro's own for NVRTC.
const NO_LIBRARY: &[&str] = &["cannot open shared object file", "NVRTC is unavailable"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    #[default]
    Cpu,
    /// Always device 0, since the harness hides every other card.
    Cuda,
    #[serde(other)]
    Unknown,
}

/// What the request loop must know of a worker that can use a card.
#[derive(Clone, Copy)]
pub struct Cuda {
    /// Opens the card, to see that it can be opened.
    pub probe: fn() -> Result<()>,
    /// Whether f32 products use TF32, for a worker that has products.
    pub tf32: Option<bool>,
    /// What the library's errors say when the card is full. Their types do not survive its layers.
    pub out_of_memory: &'static [&'static str],
}

impl Cuda {
    /// Bindings that load the driver at run time panic when it, or a symbol of it, is missing.
    pub(crate) fn try_opening(&self) -> Result<()> {
        panic::catch_unwind(self.probe).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            let message = message.or(panic.downcast_ref::<&str>().copied());
            Err(anyhow!("{}", message.unwrap_or("the bindings panicked")))
        })
    }

    /// Whether the card is full, or a library that is loaded only at its first use is missing.
    pub(crate) fn is_the_hosts_fault(&self, error: &Error) -> bool {
        let message = format!("{error:#}");
        let mut signs = self.out_of_memory.iter().chain(NO_LIBRARY);
        signs.any(|sign| message.contains(sign))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRIVERLESS: Cuda = Cuda {
        probe: || panic!("no libcuda"),
        tf32: None,
        out_of_memory: &["out of device memory"],
    };

    #[test]
    fn a_probe_that_panics_gives_its_reason() {
        let reason = DRIVERLESS.try_opening().unwrap_err();
        assert_eq!(reason.to_string(), "no libcuda");
    }

    #[test]
    fn a_missing_library_is_the_hosts_fault() {
        for words in [
            "libcutensor.so.2: cannot open shared object file",
            "NVRTC is unavailable: libnvrtc could not be loaded",
        ] {
            assert!(DRIVERLESS.is_the_hosts_fault(&anyhow!(words).context("matmul")));
        }
        assert!(!DRIVERLESS.is_the_hosts_fault(&anyhow!("NVRTC rejected the source")));
    }

    #[test]
    fn a_full_card_is_recognised_under_other_errors() {
        let full = anyhow!("out of device memory while requesting 8 bytes");
        assert!(DRIVERLESS.is_the_hosts_fault(&full.context("qr")));
        assert!(!DRIVERLESS.is_the_hosts_fault(&anyhow!("an illegal memory access")));
    }
}
