//! The traced routes: a graph is compiled and prepared before the clock, and run inside it.

use anyhow::Result;
use bench_worker::{Harness, Load, Timed};

use crate::{
    api::{self, Engine, Extension, Program},
    tenferro::{
        runtime::{
            CompiledGraph, GraphCompiler, TraceContext, TraceValue, TracedTensor,
            program::ProgramInputSpec,
        },
        tensor::Tensor,
    },
    tensors::{self, Convention},
};

/// Traces a function of the case's inputs, and times its graph. The function must return
/// every result of the operation, because tracing drops what nobody asks for.
pub fn of_tensors(
    mut engine: Engine,
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    extensions: &[Extension],
    function: &dyn Fn(&[TracedTensor]) -> Result<Vec<TracedTensor>>,
) -> Result<()> {
    let convention = convention.into();
    let inputs = tensors::inputs(&mut engine, load, convention)?
        .into_iter()
        .map(api::traced_constant);
    let outputs = function(&inputs.collect::<Result<Vec<_>>>()?)?;
    let graph = GraphCompiler::new().compile_many(&outputs.iter().collect::<Vec<_>>())?;
    // The graph binds the tensors that it was traced with as its default inputs.
    time(engine, load, harness, convention, extensions, &graph, &[])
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
    mut engine: Engine,
    load: &Load,
    harness: &mut Harness,
    convention: impl Into<Convention>,
    extensions: &[Extension],
    graph: &CompiledGraph,
    inputs: &[&Tensor],
) -> Result<()> {
    let (convention, scope) = (convention.into(), engine.scope());
    let program = Program::new(&mut engine, extensions, graph, inputs)?;
    let case = Timed::new(
        engine,
        |engine| program.run(engine),
        |engine, outputs| tensors::outputs(engine, tensors::reads(outputs), convention),
    );
    scope.run(load, harness, case.wait(Engine::wait))
}
