//! The traced routes: a graph is compiled and prepared before the clock, and run inside it.

use std::sync::Arc;

use anyhow::Result;
use bench_worker::{Harness, Load};
use tenferro_runtime::{
    CompiledGraph, EngineId, ExtensionModule, GraphCompiler, Prepared, Runtime, RuntimeConfigError,
    TraceContext, TraceValue, TracedTensor, program::ProgramInputSpec,
};
use tenferro_tensor::{Tensor, TensorRead};

use crate::{
    engine::Engine,
    routes,
    tensors::{self, Convention},
};

/// Each family names those that its graphs need, with [`extension`].
pub type Extension = fn(&Engine, EngineId) -> Result<Arc<dyn ExtensionModule>, RuntimeConfigError>;

/// The [`Extension`] of one of tenferro's crates.
macro_rules! extension {
    ($library:ident) => {
        |engine, id| match engine {
            $crate::engine::Engine::Cpu(_) => {
                $library::extension_module::<tenferro_cpu::CpuEngine>(id)
            }
            #[cfg(feature = "cuda")]
            $crate::engine::Engine::Cuda(_) => {
                $library::extension_module::<tenferro_gpu::cuda::CudaEngine>(id)
            }
        }
    };
}

pub(crate) use extension;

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
    let inputs = tensors::inputs(&mut engine, load, convention.layout)?
        .into_iter()
        .map(TracedTensor::from_tensor_concrete_shape);
    let outputs = function(&inputs.collect::<Result<Vec<_>, _>>()?)?;
    let graph = GraphCompiler::new().compile_many(&outputs.iter().collect::<Vec<_>>())?;
    // The graph binds the tensors that it was traced with as its default inputs.
    time(engine, harness, convention, extensions, &graph, &[])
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
    harness: &mut Harness,
    convention: impl Into<Convention>,
    extensions: &[Extension],
    graph: &CompiledGraph,
    inputs: &[TensorRead],
) -> Result<()> {
    let convention = convention.into();
    let program = Program::new(&mut engine, extensions, graph, inputs)?;
    routes::direct(
        engine,
        harness,
        |engine| program.run(engine, inputs),
        |engine, outputs| {
            tensors::outputs(
                engine,
                outputs.iter().map(TensorRead::from_tensor),
                convention,
            )
        },
    )
}

/// A compiled graph, prepared for one engine.
pub struct Program {
    runtime: Runtime,
    prepared: Prepared,
}

impl Program {
    pub fn new(
        engine: &mut Engine,
        extensions: &[Extension],
        graph: &CompiledGraph,
        inputs: &[TensorRead],
    ) -> Result<Self> {
        let (mut builder, target) = (Runtime::builder(), engine.get().target());
        builder.register_engine(engine.registration()?)?;
        for extension in extensions {
            builder.install_extension_module(extension(engine, target.engine_id().clone())?)?;
        }
        let runtime = builder.build()?;
        let prepared = runtime.prepare(graph, inputs, &[target])?;
        Ok(Self { runtime, prepared })
    }

    pub fn run(&self, engine: &mut Engine, inputs: &[TensorRead]) -> Result<Vec<Tensor>> {
        let outputs = self
            .runtime
            .run(&mut [engine.get()], &self.prepared, inputs)?;
        // An output may still be a view of an input; the copy is part of the call.
        outputs
            .into_iter()
            .map(|output| Ok(output.into_tensor(engine.get())?))
            .collect()
    }
}
