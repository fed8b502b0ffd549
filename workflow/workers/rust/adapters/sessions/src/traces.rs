//! The traced routes: a graph is compiled and prepared before the clock, and run inside it.

use std::sync::Arc;

use anyhow::Result;
use bench_worker::{Harness, Load, Timed};
use tenferro_cpu::CpuBackend;
use tenferro_runtime::{
    CompiledGraph, EngineId, ExtensionModule, GraphCompiler, PreparedCompiledGraph, Runtime,
    RuntimeConfigError, TraceContext, TraceValue, TracedTensor, program::ProgramInputSpec,
};
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    scopes,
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
    function: impl FnOnce(&[TracedTensor]) -> Result<Vec<TracedTensor>>,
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
    inputs: &[&Tensor],
) -> Result<()> {
    let (backend, convention) = (scopes::backend(load)?, convention.into());
    let program = Program::new(&backend, extensions, graph, inputs)?;
    let case = Timed::new(
        program,
        |program| program.run(inputs),
        |_, outputs| tensors::outputs(outputs.iter().map(TensorRead::from_tensor), convention),
    );
    scopes::in_execution_scope(harness, &backend, case)
}

/// A compiled graph, prepared for one backend.
pub struct Program {
    runtime: Runtime,
    prepared: PreparedCompiledGraph,
}

impl Program {
    pub fn new(
        backend: &CpuBackend,
        extensions: &[Extension],
        graph: &CompiledGraph,
        inputs: &[&Tensor],
    ) -> Result<Self> {
        let mut builder = Runtime::builder();
        builder.register_engine(tenferro_cpu::runtime_engine_registration(backend)?)?;
        for extension in extensions {
            builder.install_extension_module(extension(tenferro_cpu::runtime_engine_id()?)?)?;
        }
        let runtime = builder.build()?;
        let prepared = runtime.prepare_compiled(graph, inputs)?;
        Ok(Self { runtime, prepared })
    }

    pub fn run(&self, inputs: &[&Tensor]) -> Result<Vec<Tensor>> {
        Ok(self.runtime.run_prepared(&self.prepared, inputs)?)
    }
}
