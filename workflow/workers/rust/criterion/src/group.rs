//! Groups, and the ids of their benchmarks.

use std::{fmt::Display, time::Duration};

use crate::{
    Bencher, Criterion, PlotConfiguration, SamplingMode, Throughput,
    measurement::Measurement,
    serve,
    settings::{Sampling, ignored},
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BenchmarkId {
    pub(crate) function: Option<String>,
    pub(crate) parameter: Option<String>,
}

impl BenchmarkId {
    pub fn new<S: Into<String>, P: Display>(function: S, parameter: P) -> Self {
        Self {
            function: Some(function.into()),
            ..Self::from_parameter(parameter)
        }
    }

    pub fn from_parameter<P: Display>(parameter: P) -> Self {
        Self {
            function: None,
            parameter: Some(parameter.to_string()),
        }
    }
}

pub trait IntoBenchmarkId {
    fn into_benchmark_id(self) -> BenchmarkId;
}

impl IntoBenchmarkId for BenchmarkId {
    fn into_benchmark_id(self) -> BenchmarkId {
        self
    }
}

impl<S: Into<String>> IntoBenchmarkId for S {
    fn into_benchmark_id(self) -> BenchmarkId {
        BenchmarkId {
            function: Some(self.into()),
            parameter: None,
        }
    }
}

pub struct BenchmarkGroup<'a, M: Measurement> {
    criterion: &'a mut Criterion<M>,
    pub(crate) name: String,
    sampling: Sampling,
    throughput: Option<Throughput>,
}

impl<'a, M: Measurement> BenchmarkGroup<'a, M> {
    pub(crate) fn new(criterion: &'a mut Criterion<M>, name: String) -> Self {
        Self {
            sampling: criterion.sampling,
            criterion,
            name,
            throughput: None,
        }
    }

    pub fn sample_size(&mut self, samples: usize) -> &mut Self {
        self.sampling.samples = samples;
        self
    }

    pub fn measurement_time(&mut self, time: Duration) -> &mut Self {
        self.sampling.time = time;
        self
    }

    pub fn throughput(&mut self, throughput: Throughput) -> &mut Self {
        self.throughput = Some(throughput);
        self
    }

    pub fn bench_function<ID: IntoBenchmarkId, F>(&mut self, id: ID, mut f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        let id = id.into_benchmark_id();
        let parts = [Some(self.name.clone()), id.function, id.parameter];
        let full_id = parts.into_iter().flatten().collect::<Vec<_>>().join("/");
        if !(self.criterion.filter)(&full_id) {
            return self;
        }
        let measurement = &self.criterion.measurement;
        let throughput = self.throughput.as_ref();
        serve::benchmark(
            &self.name,
            full_id,
            measurement.__is_wall_time(),
            &mut || {
                let mut bencher = Bencher::new(measurement, self.sampling, throughput);
                f(&mut bencher);
                bencher.loops
            },
        );
        self
    }

    pub fn bench_with_input<ID: IntoBenchmarkId, F, I>(
        &mut self,
        id: ID,
        input: &I,
        mut f: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
        I: ?Sized,
    {
        // criterion hides the input from the optimiser too.
        self.bench_function(id, |bencher| f(bencher, crate::black_box(input)))
    }

    pub fn finish(self) {}

    ignored! { self: &mut Self =>
        confidence_level(f64);
        noise_threshold(f64);
        nresamples(usize);
        plot_config(PlotConfiguration);
        sampling_mode(SamplingMode);
        significance_level(f64);
        warm_up_time(Duration);
    }
}
