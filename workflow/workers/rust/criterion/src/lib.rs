//! Takes criterion's place in a repository's own benches, and makes each a worker of the harness.
//!
//! Only the signatures follow criterion's. A setting for its statistics or plots is accepted and
//! ignored, because the harness decides what is timed and for how long.

pub mod async_executor;
#[cfg(not(since_0_4))]
mod before_groups;
mod bencher;
mod group;
pub mod measurement;
#[cfg_attr(own_allocator, allow(dead_code))]
#[path = "../../core/src/region/mod.rs"]
mod region;
mod serve;
mod settings;
mod system;

use std::{path::Path, time::Duration};

#[cfg(not(since_0_4))]
pub use before_groups::{Benchmark, BenchmarkDefinition, Fun, ParameterizedBenchmark};
pub use bencher::{AsyncBencher, BatchSize, Bencher};
pub use group::{BenchmarkGroup, BenchmarkId};
use measurement::{Measurement, WallTime};
pub use settings::{
    AxisScale, Baseline, BenchmarkFilter, PlotConfiguration, PlottingBackend, SamplingMode,
    Throughput,
};
use settings::{Sampling, ignored};

// With this, cargo compiles the crate again when rustc-wrapper.sh is to set `own_allocator`.
const _: Option<&str> = option_env!("BENCH_OWN_ALLOCATOR");

#[cfg(not(own_allocator))]
#[global_allocator]
static ALLOCATOR: region::allocator::Counting = region::allocator::Counting;

/// Acts as in the replaced release, since the two kinds let the optimiser do different things.
pub fn black_box<T>(dummy: T) -> T {
    if cfg!(any(since_0_6, feature = "real_blackbox")) {
        return std::hint::black_box(dummy);
    }
    let original = std::mem::ManuallyDrop::new(dummy);
    // SAFETY: the original is valid and is never dropped, so the copy is the only owner.
    unsafe { std::ptr::read_volatile(&*original) }
}

pub struct Criterion<M: Measurement = WallTime> {
    measurement: M,
    sampling: Sampling,
    /// Whether the bench wants an id to run.
    filter: Filter,
}

type Filter = Box<dyn Fn(&str) -> bool + Send + Sync>;

impl Default for Criterion {
    fn default() -> Self {
        serve::start();
        Self {
            measurement: WallTime,
            sampling: Sampling::default(),
            filter: Box::new(|_| true),
        }
    }
}

impl<M: Measurement> Criterion<M> {
    pub fn with_measurement<N: Measurement>(self, measurement: N) -> Criterion<N> {
        Criterion {
            measurement,
            sampling: self.sampling,
            filter: self.filter,
        }
    }

    pub fn sample_size(mut self, samples: usize) -> Self {
        self.sampling.samples = samples;
        self
    }

    pub fn measurement_time(mut self, time: Duration) -> Self {
        self.sampling.time = time;
        self
    }

    pub fn benchmark_group<S: Into<String>>(&mut self, name: S) -> BenchmarkGroup<'_, M> {
        BenchmarkGroup::new(self, name.into())
    }

    pub fn bench_function<F>(&mut self, id: &str, f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.benchmark_group(id)
            .bench_function(BenchmarkId::default(), f);
        self
    }

    pub fn bench_with_input<F, I>(&mut self, mut id: BenchmarkId, input: &I, f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        let group = id.function.take().unwrap_or_default();
        self.benchmark_group(group).bench_with_input(id, input, f);
        self
    }

    pub fn with_profiler<P: profiler::Profiler + 'static>(self, _: P) -> Self {
        self
    }

    #[cfg(has_regex)]
    pub fn with_filter<S: Into<String>>(self, pattern: S) -> Self {
        let pattern = regex::Regex::new(&pattern.into()).expect("the filter is no valid pattern");
        self.with_benchmark_filter(BenchmarkFilter::Regex(pattern))
    }

    pub fn with_benchmark_filter(mut self, filter: BenchmarkFilter) -> Self {
        self.filter = Box::new(move |id| match &filter {
            BenchmarkFilter::AcceptAll => true,
            #[cfg(has_regex)]
            BenchmarkFilter::Regex(pattern) => pattern.is_match(id),
            BenchmarkFilter::Exact(wanted) => id == wanted,
            BenchmarkFilter::RejectAll => false,
        });
        self
    }

    pub fn can_plot(&self) -> bool {
        false
    }

    pub fn final_summary(&self) {}

    ignored! { self: Self =>
        configure_from_args();
        confidence_level(f64);
        noise_threshold(f64);
        nresamples(usize);
        output_directory(&Path);
        plotting_backend(PlottingBackend);
        profile_time(Option<Duration>);
        save_baseline(String);
        significance_level(f64);
        warm_up_time(Duration);
        with_output_color(bool);
        with_plots();
        without_plots();
    }
    #[cfg(since_0_4)]
    ignored! { self: Self => retain_baseline(String, bool); }
    #[cfg(not(since_0_4))]
    ignored! { self: Self => retain_baseline(String); }
}

pub mod profiler {
    use std::path::Path;

    /// Crates such as pprof implement this. It is never called.
    pub trait Profiler {
        fn start_profiling(&mut self, benchmark_id: &str, benchmark_dir: &Path);
        fn stop_profiling(&mut self, benchmark_id: &str, benchmark_dir: &Path);
    }

    pub struct ExternalProfiler;

    impl Profiler for ExternalProfiler {
        fn start_profiling(&mut self, _: &str, _: &Path) {}
        fn stop_profiling(&mut self, _: &str, _: &Path) {}
    }
}

#[doc(hidden)]
pub use serve::start as __start;

#[macro_export]
macro_rules! criterion_group {
    (name = $name:ident; config = $config:expr; targets = $($target:path),+ $(,)*) => {
        #[doc = "A group of benchmarks."]
        pub fn $name() {
            let mut criterion: $crate::Criterion<_> = $config;
            $($target(&mut criterion);)+
        }
    };
    ($name:ident, $($target:path),+ $(,)*) => {
        $crate::criterion_group! {
            name = $name;
            config = $crate::Criterion::default();
            targets = $($target),+
        }
    };
}

#[macro_export]
macro_rules! criterion_main {
    ($($group:path),+ $(,)*) => {
        fn main() {
            $crate::__start();
            $($group();)+
        }
    };
}
