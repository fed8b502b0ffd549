//! The methods that the cases call, and that came after 0.7. Each answers `unsupported`.

use anyhow::Result;
use bench_worker::unsupported;
use tenferro_ad::EagerTensor;
use tenferro_runtime::TracedTensor;
use tenferro_tensor::Tensor;

use super::Entered;

macro_rules! lacks {
    ($($name:ident($($argument:ty),*);)*) => {
        pub trait Lacking: Sized {
            $(fn $name(&self, $(_: $argument),*) -> Result<Self> {
                no(stringify!($name))
            })*
        }

        pub trait LackingDirectly: Sized {
            $(fn $name(&self, $(_: $argument,)* _: &mut dyn Entered) -> Result<Self> {
                no(stringify!($name))
            })*
        }
    };
}

lacks! {
    erf();
    gelu();
    gelu_tanh();
    layer_norm(usize, Option<&Self>, Option<&Self>, f64);
    log_softmax(usize);
    masked_softmax(&Self, usize);
    reduce_mean(Option<&[usize]>);
    rms_norm(usize, Option<&Self>, Option<&Self>, f64);
    sigmoid();
    silu();
    softmax(usize);
    softplus();
    take_along_axis(&Self, usize);
}

impl Lacking for EagerTensor {}
impl Lacking for TracedTensor {}
impl LackingDirectly for Tensor {}

fn no<T>(name: &str) -> Result<T> {
    unsupported(format!("this tenferro has no {name} in one call"))
}
