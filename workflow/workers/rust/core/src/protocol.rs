//! The messages of docs/protocol.md.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Cuda, Device};

pub(crate) const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub(crate) enum Request {
    Hello {
        #[serde(default)]
        device: Device,
    },
    Load(Load),
    Time(Time),
    Outputs {
        dir: PathBuf,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub(crate) struct Time {
    #[serde(default)]
    pub warm: usize,
    pub calls: usize,
    pub hold: usize,
    #[serde(default)]
    pub lap: usize,
    pub mode: Option<Value>,
    #[serde(default)]
    pub observe: String,
}

/// What a worker says of itself.
#[derive(Serialize)]
pub struct Hello {
    pub library: &'static str,
    pub version: &'static str,
    pub build: &'static str,
    pub provider: &'static str,
    pub routes: &'static [&'static str],
    /// The route of a case that names none.
    #[serde(skip)]
    pub default_route: &'static str,
    pub views: bool,
    /// None for a worker that has only the CPU.
    #[serde(skip)]
    pub cuda: Option<Cuda>,
    /// What a reader of the report must know about this library's rows.
    pub notes: &'static [&'static str],
}

/// The case to set up.
#[derive(Deserialize)]
pub struct Load {
    pub op: String,
    pub(crate) route: Option<String>,
    #[serde(default)]
    params: Map<String, Value>,
    inputs: Vec<Input>,
    /// Present when the harness wants gradients beside the outputs.
    pub cotangent: Option<Input>,
    pub threads: usize,
    pub device: Device,
    #[serde(default)]
    pub(crate) tf32: bool,
}

#[derive(Deserialize)]
pub struct Input {
    pub(crate) path: PathBuf,
    /// The strides, in elements, of the view through which the library must see this input.
    pub(crate) strides: Option<Vec<usize>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoParams {}

impl Load {
    /// With its variant, so that a route which knows of none cannot ignore one.
    pub fn route(&self) -> &str {
        self.route.as_deref().unwrap_or("")
    }

    /// The route's declared name, and the variant that follows a `/`.
    pub fn route_and_variant(&self) -> (&str, Option<&str>) {
        match self.route().split_once('/') {
            Some((route, variant)) => (route, Some(variant)),
            None => (self.route(), None),
        }
    }

    /// `P` must deny unknown fields: to ignore a parameter is to time another operation.
    pub fn params<P: DeserializeOwned>(&self) -> Result<P> {
        serde_json::from_value(self.params.clone().into())
            .or_else(|error| unsupported(format!("parameters of {}: {error}", self.op)))
    }

    pub fn no_params(&self) -> Result<()> {
        self.params::<NoParams>().map(drop)
    }

    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    pub fn operands<const N: usize>(&self) -> Result<&[Input; N]> {
        let given = self.inputs.len();
        <&[Input; N]>::try_from(self.inputs.as_slice())
            .with_context(|| format!("{} takes {N} inputs here, not {given}", self.op))
    }

    /// How many axes of the first input, a batch of matrices, are batch axes.
    pub(crate) fn batch_rank(&self) -> Result<usize> {
        let first = self.inputs.first().context("no inputs")?;
        Ok(first.rank()?.saturating_sub(2))
    }

    pub fn unknown_route<T>(&self) -> Result<T> {
        unsupported(format!("{} has no route {:?}", self.op, self.route()))
    }
}

/// The error that becomes an `unsupported` reply: the library lacks what was asked for.
#[derive(Debug)]
pub struct Unsupported(String);

impl fmt::Display for Unsupported {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unsupported {}

pub fn unsupported<T>(reason: impl Into<String>) -> Result<T> {
    Err(Unsupported(reason.into()).into())
}

/// The error that becomes an `unavailable` reply: the host or the build lacks it.
#[derive(Debug)]
pub(crate) struct Unavailable(pub String);

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unavailable {}
