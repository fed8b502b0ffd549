//! Preparing and running a compiled graph.

use std::sync::Arc;

use anyhow::Result;
use tenferro_runtime::{
    CompiledGraph, EngineId, EngineRegistration, ExtensionModule, Prepared, Runtime,
    RuntimeConfigError, TracedTensor,
};
use tenferro_tensor::{Tensor, TensorRead};

use super::Engine;

/// Each family names those that its graphs need, with [`extension`].
pub type Extension = fn(&Engine, EngineId) -> Result<Arc<dyn ExtensionModule>, RuntimeConfigError>;

/// The [`Extension`] of one of tenferro's crates.
macro_rules! extension {
    ($library:ident) => {
        |engine, id| match engine {
            $crate::api::Engine::Cpu(_) => {
                $library::extension_module::<tenferro_cpu::CpuEngine>(id)
            }
            #[cfg(feature = "cuda")]
            $crate::api::Engine::Cuda(_) => {
                $library::extension_module::<tenferro_gpu::cuda::CudaEngine>(id)
            }
        }
    };
}

pub(crate) use extension;

/// A graph binds such a tensor as a default input.
pub fn traced_constant(tensor: Tensor) -> Result<TracedTensor> {
    Ok(TracedTensor::from_tensor_concrete_shape(tensor)?)
}

/// A compiled graph, prepared for one engine and its inputs.
pub struct Program<'a> {
    runtime: Runtime,
    prepared: Prepared,
    inputs: Vec<TensorRead<'a>>,
}

impl<'a> Program<'a> {
    pub fn new(
        engine: &mut Engine,
        extensions: &[Extension],
        graph: &CompiledGraph,
        inputs: &[&'a Tensor],
    ) -> Result<Self> {
        let (mut builder, target) = (Runtime::builder(), engine.get().target());
        builder.register_engine(registration(engine)?)?;
        for extension in extensions {
            builder.install_extension_module(extension(engine, target.engine_id().clone())?)?;
        }
        let runtime = builder.build()?;
        let inputs = Vec::from_iter(inputs.iter().copied().map(TensorRead::from_tensor));
        let prepared = runtime.prepare(graph, &inputs, &[target])?;
        Ok(Self {
            runtime,
            prepared,
            inputs,
        })
    }

    pub fn run(&self, engine: &mut Engine) -> Result<Vec<Tensor>> {
        let outputs = self
            .runtime
            .run(&mut [engine.get()], &self.prepared, &self.inputs)?;
        // An output may still be a view of an input; the copy is part of the call.
        outputs
            .into_iter()
            .map(|output| Ok(output.into_tensor(engine.get())?))
            .collect()
    }
}

fn registration(engine: &Engine) -> Result<EngineRegistration> {
    Ok(match engine {
        Engine::Cpu(engine) => tenferro_cpu::runtime_engine_registration(engine)?,
        #[cfg(feature = "cuda")]
        Engine::Cuda(engine) => tenferro_gpu::cuda::cuda_runtime_engine_registration(engine)?,
    })
}
