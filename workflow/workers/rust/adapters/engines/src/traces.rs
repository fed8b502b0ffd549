//! The traced routes: a graph is compiled and prepared before the clock, and run inside it.

use std::sync::Arc;

use anyhow::Result;
use bench_worker::{Harness, Load, Timed};
use tenferro_cpu::CpuEngine;
use tenferro_runtime::{
    CompiledGraph, EngineId, ExecutionEngine, ExtensionModule, GraphCompiler, Prepared, Runtime,
    RuntimeConfigError, TraceContext, TraceValue, TracedTensor, program::ProgramInputSpec,
};
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    routes,
    tensors::{self, Convention},
};

/// A crate's `extension_module`. Each family names those that its graphs need.
pub type Extension = fn(EngineId) -> Result<Arc<dyn ExtensionModule>, RuntimeConfigError>;

/// Traces a function of the case's inputs, and times its graph. The function must return
/// every result of the operation, because tracing drops what nobody asks for.
pub fn of_tensors(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    extensions: &[Extension],
    function: &dyn Fn(&[TracedTensor]) -> Result<Vec<TracedTensor>>,
) -> Result<()> {
    let convention = convention.into();
    let inputs = tensors::inputs(load, convention.layout)?
        .into_iter()
        .map(TracedTensor::from_tensor_concrete_shape);
    let outputs = function(&inputs.collect::<Result<Vec<_>, _>>()?)?;
    let graph = GraphCompiler::new().compile_many(&outputs.iter().collect::<Vec<_>>())?;
    // The graph binds the tensors that it was traced with as its default inputs.
    time(load, harness, convention, extensions, &graph, &[])
}

/// A new compiler each time, since one that had seen the graph would answer from its cache.
pub fn compile(
    operands: &[&Tensor],
    function: impl FnOnce(&mut TraceContext, &[TraceValue]) -> Result<TraceValue>,
) -> Result<CompiledGraph> {
    let mut trace = TraceContext::new();
    let inputs = operands.iter().map(|operand| {
        let shape = operand.shape().iter().map(|&extent| extent.into());
        trace.input(ProgramInputSpec::new(operand.dtype(), shape))
    });
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    let output = function(&mut trace, &inputs)?;
    Ok(GraphCompiler::new().compile_traced_graph(&trace.finish(&[output])?)?)
}

pub fn time(
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    extensions: &[Extension],
    graph: &CompiledGraph,
    inputs: &[TensorRead],
) -> Result<()> {
    let (engine, convention) = (routes::engine(load.threads)?, convention.into());
    let program = Program::new(&engine, extensions, graph, inputs)?;
    let threads = engine.num_threads();
    let case = Timed::new(
        engine,
        |engine| program.run(engine, inputs),
        |_, outputs| tensors::outputs(outputs.iter().map(TensorRead::from_tensor), convention),
    );
    harness.run(threads, case)
}

/// A compiled graph, prepared for one engine.
pub struct Program {
    runtime: Runtime,
    prepared: Prepared,
}

impl Program {
    pub fn new(
        engine: &CpuEngine,
        extensions: &[Extension],
        graph: &CompiledGraph,
        inputs: &[TensorRead],
    ) -> Result<Self> {
        let mut builder = Runtime::builder();
        builder.register_engine(tenferro_cpu::runtime_engine_registration(engine)?)?;
        for extension in extensions {
            builder.install_extension_module(extension(tenferro_cpu::runtime_engine_id()?)?)?;
        }
        let runtime = builder.build()?;
        let prepared = runtime.prepare(graph, inputs, &[engine.target()])?;
        Ok(Self { runtime, prepared })
    }

    pub fn run(&self, engine: &mut CpuEngine, inputs: &[TensorRead]) -> Result<Vec<Tensor>> {
        let outputs = self.runtime.run(&mut [engine], &self.prepared, inputs)?;
        // An output may still be a view of an input; the copy is part of the call.
        outputs
            .into_iter()
            .map(|output| Ok(output.into_tensor(engine)?))
            .collect()
    }
}
