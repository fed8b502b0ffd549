//! What a bench can say of itself.

use std::time::Duration;

/// Declares methods that take these types and change nothing.
macro_rules! ignored {
    ($this:ident: $receiver:ty => $($name:ident($($argument:ty),*);)*) => {
        $(pub fn $name($this: $receiver, $(_: $argument),*) -> $receiver {
            $this
        })*
    };
}
pub(crate) use ignored;

/// How criterion would sample a bench, which decides the size of its batches of inputs.
#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    pub samples: usize,
    pub time: Duration,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            samples: 100,
            time: Duration::from_secs(5),
        }
    }
}

impl Sampling {
    /// The wall time of criterion's median sample.
    pub fn sample_ns(self) -> f64 {
        self.time.as_nanos() as f64 / self.samples.max(1) as f64
    }
}

#[cfg(since_0_3)]
type Amount = u64;
#[cfg(not(since_0_3))]
type Amount = u32;

// A bench may match on it, so each release gets exactly its own variants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Throughput {
    #[cfg(since_0_7)]
    Bits(u64),
    Bytes(Amount),
    #[cfg(since_0_4)]
    BytesDecimal(u64),
    Elements(Amount),
    #[cfg(since_0_8)]
    ElementsAndBytes {
        elements: u64,
        bytes: u64,
    },
}

impl Throughput {
    pub(crate) fn json(&self) -> String {
        let (amount, unit) = match *self {
            #[cfg(since_0_7)]
            Self::Bits(bits) => (bits, "bits"),
            Self::Bytes(bytes) => (bytes, "bytes"),
            #[cfg(since_0_4)]
            Self::BytesDecimal(bytes) => (bytes, "bytes"),
            Self::Elements(elements) => (elements, "elements"),
            #[cfg(since_0_8)]
            Self::ElementsAndBytes { bytes, .. } => (bytes, "bytes"),
        };
        format!(r#"{{"amount":{amount},"unit":"{unit}"}}"#)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub enum AxisScale {
    #[default]
    Linear,
    Logarithmic,
}

#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    #[cfg(not(since_0_4))]
    Compare,
    #[cfg(since_0_4)]
    CompareLenient,
    #[cfg(since_0_4)]
    CompareStrict,
    Save,
    Discard,
}

#[derive(Clone, Debug)]
pub enum BenchmarkFilter {
    AcceptAll,
    #[cfg(has_regex)]
    Regex(regex::Regex),
    Exact(String),
    RejectAll,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlotConfiguration;

impl PlotConfiguration {
    ignored! { self: Self => summary_scale(AxisScale); }
}

#[derive(Clone, Copy, Debug)]
pub enum PlottingBackend {
    Gnuplot,
    Plotters,
    None,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum SamplingMode {
    #[default]
    Auto,
    Linear,
    Flat,
}
