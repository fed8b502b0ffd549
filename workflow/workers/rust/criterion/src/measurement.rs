//! What a bench measures. The harness can judge only wall time.

use std::time::{Duration, Instant};

use crate::{Throughput, region};

pub trait Measurement {
    type Intermediate;
    type Value;

    fn start(&self) -> Self::Intermediate;
    fn end(&self, started: Self::Intermediate) -> Self::Value;
    fn add(&self, one: &Self::Value, other: &Self::Value) -> Self::Value;
    fn zero(&self) -> Self::Value;
    fn to_f64(&self, value: &Self::Value) -> f64;
    fn formatter(&self) -> &dyn ValueFormatter;

    #[doc(hidden)]
    fn __is_wall_time(&self) -> bool {
        false
    }
}

/// Custom measurements implement this. It is never called.
pub trait ValueFormatter {
    fn format_value(&self, value: f64) -> String {
        value.to_string()
    }
    fn format_throughput(&self, _throughput: &Throughput, value: f64) -> String {
        value.to_string()
    }
    fn scale_values(&self, typical_value: f64, values: &mut [f64]) -> &'static str;
    fn scale_throughputs(
        &self,
        typical_value: f64,
        throughput: &Throughput,
        values: &mut [f64],
    ) -> &'static str;
    fn scale_for_machines(&self, values: &mut [f64]) -> &'static str;
}

pub struct WallTime;

impl Measurement for WallTime {
    type Intermediate = Instant;
    type Value = Duration;

    fn start(&self) -> Instant {
        region::clock_starts();
        Instant::now()
    }
    fn end(&self, started: Instant) -> Duration {
        let elapsed = started.elapsed();
        region::clock_stops();
        elapsed
    }
    fn add(&self, one: &Duration, other: &Duration) -> Duration {
        *one + *other
    }
    fn zero(&self) -> Duration {
        Duration::ZERO
    }
    fn to_f64(&self, value: &Duration) -> f64 {
        value.as_nanos() as f64
    }
    fn formatter(&self) -> &dyn ValueFormatter {
        &Nanoseconds
    }
    fn __is_wall_time(&self) -> bool {
        true
    }
}

struct Nanoseconds;

impl ValueFormatter for Nanoseconds {
    fn scale_values(&self, _: f64, _: &mut [f64]) -> &'static str {
        "ns"
    }
    fn scale_throughputs(&self, _: f64, _: &Throughput, _: &mut [f64]) -> &'static str {
        "ns"
    }
    fn scale_for_machines(&self, _: &mut [f64]) -> &'static str {
        "ns"
    }
}
