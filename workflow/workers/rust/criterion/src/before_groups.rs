//! The older API that criterion 0.3 still has, in terms of groups.

use std::{fmt::Debug, time::Duration};

use crate::{
    Bencher, BenchmarkGroup, BenchmarkId, Criterion, PlotConfiguration, SamplingMode, Throughput,
    measurement::{Measurement, WallTime},
    settings::ignored,
};

type Routine<T, M> = Box<dyn FnMut(&mut Bencher<'_, M>, &T)>;
type ThroughputOf<T> = Box<dyn Fn(&T) -> Throughput>;

pub trait BenchmarkDefinition<M: Measurement = WallTime> {
    #[doc(hidden)]
    fn run(self, group: &mut BenchmarkGroup<'_, M>);
}

pub struct Fun<I: Debug, M: Measurement = WallTime>(String, Routine<I, M>);

impl<I: Debug, M: Measurement> Fun<I, M> {
    pub fn new<F: FnMut(&mut Bencher<'_, M>, &I) + 'static>(name: &str, f: F) -> Self {
        Self(name.into(), Box::new(f))
    }
}

macro_rules! ignored_settings {
    () => {
        ignored! { self: Self =>
            confidence_level(f64);
            measurement_time(Duration);
            noise_threshold(f64);
            nresamples(usize);
            plot_config(PlotConfiguration);
            sample_size(usize);
            sampling_mode(SamplingMode);
            significance_level(f64);
            warm_up_time(Duration);
        }
    };
}

pub struct Benchmark<M: Measurement = WallTime> {
    functions: Vec<Fun<(), M>>,
    throughput: Option<Throughput>,
}

impl<M: Measurement> Benchmark<M> {
    pub fn new<S: Into<String>, F: FnMut(&mut Bencher<'_, M>) + 'static>(id: S, f: F) -> Self {
        let empty = Self {
            functions: Vec::new(),
            throughput: None,
        };
        empty.with_function(id, f)
    }

    pub fn with_function<S, F>(mut self, id: S, mut f: F) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>) + 'static,
    {
        self.functions
            .push(Fun::new(&id.into(), move |bencher, ()| f(bencher)));
        self
    }

    pub fn throughput(mut self, throughput: Throughput) -> Self {
        self.throughput = Some(throughput);
        self
    }

    ignored_settings!();
}

impl<M: Measurement> BenchmarkDefinition<M> for Benchmark<M> {
    fn run(self, group: &mut BenchmarkGroup<'_, M>) {
        if let Some(throughput) = self.throughput {
            group.throughput(throughput);
        }
        let alone = self.functions.len() == 1;
        for Fun(name, routine) in self.functions {
            let id = group.id_of(name, alone, None);
            group.bench_with_input(id, &(), routine);
        }
    }
}

pub struct ParameterizedBenchmark<T: Debug, M: Measurement = WallTime> {
    functions: Vec<Fun<T, M>>,
    parameters: Vec<T>,
    throughput: Option<ThroughputOf<T>>,
}

impl<T: Debug, M: Measurement> ParameterizedBenchmark<T, M> {
    pub fn new<S, F, I>(id: S, f: F, parameters: I) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>, &T) + 'static,
        I: IntoIterator<Item = T>,
    {
        Self {
            functions: vec![Fun::new(&id.into(), f)],
            parameters: parameters.into_iter().collect(),
            throughput: None,
        }
    }

    pub fn with_function<S, F>(mut self, id: S, f: F) -> Self
    where
        S: Into<String>,
        F: FnMut(&mut Bencher<'_, M>, &T) + 'static,
    {
        self.functions.push(Fun::new(&id.into(), f));
        self
    }

    pub fn throughput<F: Fn(&T) -> Throughput + 'static>(mut self, throughput: F) -> Self {
        self.throughput = Some(Box::new(throughput));
        self
    }

    ignored_settings!();
}

impl<T: Debug, M: Measurement> BenchmarkDefinition<M> for ParameterizedBenchmark<T, M> {
    fn run(self, group: &mut BenchmarkGroup<'_, M>) {
        let alone = self.functions.len() == 1;
        for Fun(name, mut routine) in self.functions {
            for parameter in &self.parameters {
                if let Some(throughput) = &self.throughput {
                    group.throughput(throughput(parameter));
                }
                let shown = (self.parameters.len() > 1).then(|| format!("{parameter:?}"));
                let id = group.id_of(name.clone(), alone, shown);
                group.bench_with_input(id, parameter, &mut routine);
            }
        }
    }
}

impl<M: Measurement> BenchmarkGroup<'_, M> {
    /// The only function of a group does not repeat the group's name.
    fn id_of(&self, function: String, alone: bool, parameter: Option<String>) -> BenchmarkId {
        BenchmarkId {
            function: Some(function).filter(|name| !(alone && *name == self.name)),
            parameter,
        }
    }
}

impl<M: Measurement> Criterion<M> {
    pub fn bench<B: BenchmarkDefinition<M>>(&mut self, group: &str, benchmark: B) -> &mut Self {
        benchmark.run(&mut self.benchmark_group(group));
        self
    }

    pub fn bench_functions<I: Debug>(
        &mut self,
        group: &str,
        functions: Vec<Fun<I, M>>,
        input: I,
    ) -> &mut Self {
        let benchmark = ParameterizedBenchmark {
            functions,
            parameters: vec![input],
            throughput: None,
        };
        self.bench(group, benchmark)
    }

    pub fn bench_function_over_inputs<I, F>(&mut self, id: &str, f: F, inputs: I) -> &mut Self
    where
        I: IntoIterator,
        I::Item: Debug,
        F: FnMut(&mut Bencher<'_, M>, &I::Item) + 'static,
    {
        self.bench(id, ParameterizedBenchmark::new(id, f, inputs))
    }
}
