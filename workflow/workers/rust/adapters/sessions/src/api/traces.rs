//! Preparing and running a compiled graph.

use std::sync::Arc;

use anyhow::Result;
use tenferro_runtime::{
    CompiledGraph, EngineId, ExtensionModule, PreparedCompiledGraph, Runtime, RuntimeConfigError,
    TracedTensor,
};
use tenferro_tensor::Tensor;

use super::Engine;

/// Each family names those that its graphs need, with [`extension`].
pub type Extension = fn(EngineId) -> Result<Arc<dyn ExtensionModule>, RuntimeConfigError>;

/// The [`Extension`] of one of tenferro's crates.
macro_rules! extension {
    ($library:ident) => {
        $library::extension_module::<tenferro_cpu::CpuBackend>
    };
}

pub(crate) use extension;

/// A graph binds such a tensor as a default input.
pub fn traced_constant(tensor: Tensor) -> Result<TracedTensor> {
    Ok(TracedTensor::from_tensor_concrete_shape(tensor)?)
}

/// A compiled graph, prepared for one backend and its inputs.
pub struct Program<'a> {
    runtime: Runtime,
    prepared: PreparedCompiledGraph,
    inputs: &'a [&'a Tensor],
}

impl<'a> Program<'a> {
    pub fn new(
        engine: &mut Engine,
        extensions: &[Extension],
        graph: &CompiledGraph,
        inputs: &'a [&'a Tensor],
    ) -> Result<Self> {
        let mut builder = Runtime::builder();
        builder.register_engine(tenferro_cpu::runtime_engine_registration(&engine.0)?)?;
        for extension in extensions {
            builder.install_extension_module(extension(tenferro_cpu::runtime_engine_id()?)?)?;
        }
        let runtime = builder.build()?;
        let prepared = runtime.prepare_compiled(graph, inputs)?;
        Ok(Self {
            runtime,
            prepared,
            inputs,
        })
    }

    pub fn run(&self, _: &mut Engine) -> Result<Vec<Tensor>> {
        Ok(self.runtime.run_prepared(&self.prepared, self.inputs)?)
    }
}
