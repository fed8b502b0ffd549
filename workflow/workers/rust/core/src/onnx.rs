//! A chain of ONNX's operators as the calls of a column-major library, whose axes are reversed.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{Array, DotAxes, Layout, Load, unsupported};

pub const LAYOUT: Layout = Layout::Reversed;

/// Makes a library's own configurations, which is work that belongs before the clock.
pub trait Library {
    const NAME: &str;
    type Dot;
    type Gather;
    type Slice;

    fn dot(axes: DotAxes) -> Self::Dot;

    fn gather(gather: Gather) -> Self::Gather;

    fn slice(slice: Slice) -> Self::Slice;
}

/// Along one axis, which the indices pick from and the result lacks. The names are XLA's.
pub struct Gather {
    pub axis: usize,
    pub offset_dims: Vec<usize>,
    pub index_vector_dim: usize,
    pub slice_sizes: Vec<usize>,
}

pub struct Slice {
    pub starts: Vec<usize>,
    pub limits: Vec<usize>,
    pub strides: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Value {
    Input(usize),
    Result(usize),
}

pub enum Call<L: Library> {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Maximum,
    Sigmoid,
    Scale(f64),
    Softmax(usize),
    Mean(Vec<usize>),
    Reshape(Vec<usize>),
    Broadcast(Vec<usize>, Vec<usize>),
    Concatenate(usize),
    Dot(L::Dot),
    Gemm(Gemm<L>),
    Gather(L::Gather),
    Slice(L::Slice),
}

/// The third operand is broadcast to `shape` along `axes`. That copy becomes `beta` times itself,
/// plus `alpha` times the product of the other two.
pub struct Gemm<L: Library> {
    pub shape: Vec<usize>,
    pub axes: Vec<usize>,
    pub dot: L::Dot,
    pub alpha: f64,
    pub beta: f64,
}

pub struct Step<L: Library>(pub Call<L>, pub Vec<Value>);

pub struct Lowered<L: Library> {
    /// The case's, and then the constants that the steps need.
    pub inputs: Vec<Array>,
    pub steps: Vec<Step<L>>,
    /// The results of this step and of all later ones are the outputs.
    pub first_output: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chain {
    nodes: Vec<Node>,
    #[serde(rename = "opset")]
    _opset: Option<u32>,
    spelling: Option<Slower>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Slower {
    SeparateCalls,
}

/// The reference has held each node's attributes against ONNX's rules.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    op: String,
    takes: usize,
    axis: Option<isize>,
    axes: Vec<isize>,
    keepdims: Option<u8>,
    noop_with_empty_axes: u8,
    alpha: Option<f64>,
    beta: Option<f64>,
    #[serde(rename = "transA")]
    trans_a: usize,
    #[serde(rename = "transB")]
    trans_b: usize,
    shape: Vec<isize>,
    starts: Vec<isize>,
    ends: Vec<isize>,
    steps: Vec<isize>,
    split: Vec<usize>,
    num_outputs: Option<usize>,
}

/// Only a route that can write into a destination may ask `with_gemm`.
pub fn lower<L: Library>(load: &Load, with_gemm: bool) -> Result<Lowered<L>> {
    let Chain {
        nodes, spelling, ..
    } = load.params()?;
    let mut lowering = Lowering {
        with_gemm: with_gemm && spelling.is_none(),
        inputs: LAYOUT.inputs(load)?,
        shapes: Vec::new(),
        steps: Vec::new(),
    };
    let (mut unused, mut results) = ((0..load.inputs().len()).map(Value::Input), Vec::new());
    for (number, node) in nodes.iter().enumerate() {
        let later = nodes[number + 1..].iter().map(|node| node.takes);
        let takes = unused.len().saturating_sub(later.sum());
        results.extend(unused.by_ref().take(takes));
        results = lowering.node(node, &results)?;
    }
    Ok(Lowered {
        first_output: lowering.steps.len() - results.len(),
        inputs: lowering.inputs,
        steps: lowering.steps,
    })
}

struct Lowering<L: Library> {
    with_gemm: bool,
    inputs: Vec<Array>,
    steps: Vec<Step<L>>,
    /// Of each step's result. They are worked out, so that no work is done before the first call.
    shapes: Vec<Vec<usize>>,
}

impl<L: Library> Lowering<L> {
    fn node(&mut self, node: &Node, x: &[Value]) -> Result<Vec<Value>> {
        let first = *x.first().context("a node has no operand")?;
        let shape = self.shape(first);
        let ours = |axis: isize| shape.len() - 1 - axis.rem_euclid(shape.len() as isize) as usize;
        let result = match (node.op.as_str(), x) {
            ("Add", &[a, b]) => self.pairwise(Call::Add, a, b),
            ("Sub", &[a, b]) => self.pairwise(Call::Sub, a, b),
            ("Mul", &[a, b]) => self.pairwise(Call::Mul, a, b),
            ("Div", &[a, b]) => self.pairwise(Call::Div, a, b),
            ("Relu", _) => {
                let zero = self.constant(Array::new(&[], &[0.0_f32]));
                self.push(Call::Maximum, &[first, zero], shape)
            }
            ("Sigmoid", _) => self.push(Call::Sigmoid, x, shape),
            ("Softmax", _) => self.push(Call::Softmax(ours(node.axis.unwrap_or(-1))), x, shape),
            ("Concat", _) => {
                let (axis, mut joined) = (ours(node.axis.unwrap_or(0)), shape.clone());
                joined[axis] = x.iter().map(|&part| self.shape(part)[axis]).sum();
                self.push(Call::Concatenate(axis), x, joined)
            }
            ("Gather", &[a, indices]) => self.gather(a, indices, ours(node.axis.unwrap_or(0))),
            ("Gemm", &[a, b, ..]) => self.gemm(node, a, b, x.get(2))?,
            ("MatMul", &[a, b]) => self.matmul(a, b),
            ("ReduceMean", _) => {
                self.mean(node, first, node.axes.iter().map(|&a| ours(a)).collect())
            }
            ("Reshape", _) => self.reshape(first, &node.shape),
            ("Slice", _) => {
                let mut config = whole(&shape);
                for (at, (&start, &end)) in node.starts.iter().zip(&node.ends).enumerate() {
                    let axis = ours(node.axes.get(at).copied().unwrap_or(at as isize));
                    let extent = shape[axis] as isize;
                    let bound = |n: isize| if n < 0 { n + extent } else { n }.clamp(0, extent);
                    let Ok(step) = usize::try_from(node.steps.get(at).copied().unwrap_or(1)) else {
                        return unsupported(format!("{}'s slice has no negative steps", L::NAME));
                    };
                    config.starts[axis] = bound(start) as usize;
                    config.limits[axis] = bound(end) as usize;
                    config.strides[axis] = step;
                }
                self.slice(first, config)
            }
            ("Split", _) => return Ok(self.split(node, first, ours(node.axis.unwrap_or(0)))),
            (other, _) => return unsupported(format!("{} has no {other}", L::NAME)),
        };
        Ok(vec![result])
    }

    fn shape(&self, value: Value) -> Vec<usize> {
        match value {
            Value::Input(at) => self.inputs[at].shape.clone(),
            Value::Result(at) => self.shapes[at].clone(),
        }
    }

    fn push(&mut self, call: Call<L>, operands: &[Value], shape: Vec<usize>) -> Value {
        self.steps.push(Step(call, operands.to_vec()));
        self.shapes.push(shape);
        Value::Result(self.steps.len() - 1)
    }

    fn constant(&mut self, array: Array) -> Value {
        self.inputs.push(array);
        Value::Input(self.inputs.len() - 1)
    }

    /// The library aligns the last axes, and ONNX's last are our first: the ranks must be equal.
    fn with_rank(&mut self, value: Value, rank: usize) -> Value {
        let mut shape = self.shape(value);
        if shape.is_empty() || shape.len() == rank {
            return value;
        }
        shape.resize(rank, 1);
        let Value::Input(at) = value else {
            return self.push(Call::Reshape(shape.clone()), &[value], shape);
        };
        self.inputs[at].shape = shape;
        value
    }

    fn pairwise(&mut self, call: Call<L>, a: Value, b: Value) -> Value {
        let shape = broadcast(&self.shape(a), &self.shape(b));
        let operands = [a, b].map(|value| self.with_rank(value, shape.len()));
        self.push(call, &operands, shape)
    }

    fn scaled(&mut self, value: Value, factor: Option<f64>) -> Value {
        match factor {
            None | Some(1.0) => value,
            Some(factor) => self.push(Call::Scale(factor), &[value], self.shape(value)),
        }
    }

    /// Of `b` with `a`, which with reversed axes is ONNX's `a` times `b`.
    fn dot(&mut self, b: Value, a: Value, summed: [usize; 2], batch: Vec<usize>) -> Value {
        let shapes = [self.shape(b), self.shape(a)];
        let free = |side: usize| {
            let (batch, axes) = (&batch, shapes[side].iter().enumerate());
            axes.filter(move |(axis, _)| *axis != summed[side] && !batch.contains(axis))
        };
        let shape = free(0).chain(free(1)).map(|(_, &extent)| extent);
        let shape = shape.chain(batch.iter().map(|&at| shapes[0][at])).collect();
        let axes = DotAxes {
            contracted: summed.map(|axis| vec![axis]),
            batch: [batch.clone(), batch],
        };
        self.push(Call::Dot(L::dot(axes)), &[b, a], shape)
    }

    fn gemm(&mut self, node: &Node, a: Value, b: Value, c: Option<&Value>) -> Result<Value> {
        ensure!(node.trans_a.max(node.trans_b) < 2, "a flag is 0 or 1");
        let summed = [1 - node.trans_b, node.trans_a];
        if let (Some(&c), true) = (c, self.with_gemm) {
            let shape = vec![self.shape(b)[1 - summed[0]], self.shape(a)[1 - summed[1]]];
            let gemm = Gemm {
                shape: shape.clone(),
                axes: (0..self.shape(c).len()).collect(),
                dot: L::dot(DotAxes {
                    contracted: summed.map(|axis| vec![axis]),
                    batch: Default::default(),
                }),
                alpha: node.alpha.unwrap_or(1.0),
                beta: node.beta.unwrap_or(1.0),
            };
            return Ok(self.push(Call::Gemm(gemm), &[b, a, c], shape));
        }
        let product = self.dot(b, a, summed, Vec::new());
        let product = self.scaled(product, node.alpha);
        let Some(&c) = c else { return Ok(product) };
        let c = self.with_rank(c, 2);
        let c = self.scaled(c, node.beta);
        Ok(self.pairwise(Call::Add, product, c))
    }

    fn matmul(&mut self, a: Value, b: Value) -> Value {
        let (of_a, of_b) = (self.shape(a), self.shape(b));
        if of_b.len() <= 2 || of_a.len() == 1 {
            return self.dot(b, a, [of_b.len().min(2) - 1, 0], Vec::new());
        }
        let batch = broadcast(&of_a[2..], &of_b[2..]);
        let [a, b] = [(a, of_a), (b, of_b)].map(|(value, own)| {
            let (shape, axes) = ([&own[..2], &batch].concat(), (0..own.len()).collect());
            if shape == own {
                return value;
            }
            self.push(Call::Broadcast(shape.clone(), axes), &[value], shape)
        });
        self.dot(b, a, [1, 0], (2..2 + batch.len()).collect())
    }

    /// ONNX counts a negative index from the end, where the library would clamp it.
    fn gather(&mut self, x: Value, indices: Value, axis: usize) -> Value {
        let (shape, picks) = (self.shape(x), self.shape(indices));
        let extent = self.constant(Array::new(&[], &[shape[axis] as i64]));
        let shifted = self.pairwise(Call::Add, indices, extent);
        let wrapped = self.pairwise(Call::Rem, shifted, extent);
        let result = [&shape[..axis], &picks, &shape[axis + 1..]].concat();
        let mut slice_sizes = shape;
        slice_sizes[axis] = 1;
        let config = Gather {
            offset_dims: (0..axis).chain(axis + picks.len()..result.len()).collect(),
            axis,
            index_vector_dim: picks.len(),
            slice_sizes,
        };
        self.push(Call::Gather(L::gather(config)), &[x, wrapped], result)
    }

    fn mean(&mut self, node: &Node, x: Value, mut axes: Vec<usize>) -> Value {
        let mut shape = self.shape(x);
        if axes.is_empty() && node.noop_with_empty_axes == 0 {
            axes.extend(0..shape.len());
        }
        axes.sort_unstable();
        let kept = (0..shape.len()).filter(|axis| !axes.contains(axis));
        let kept = kept.map(|axis| shape[axis]).collect();
        axes.iter().for_each(|&axis| shape[axis] = 1);
        let copies = axes.is_empty();
        let mean = if copies {
            x
        } else {
            self.push(Call::Mean(axes), &[x], kept)
        };
        if node.keepdims == Some(0) && !copies {
            return mean;
        }
        self.push(Call::Reshape(shape.clone()), &[mean], shape)
    }

    /// An extent of 0 is the input's own, and one of -1 is what the others leave.
    fn reshape(&mut self, x: Value, wanted: &[isize]) -> Value {
        let old = Vec::from_iter(self.shape(x).into_iter().rev());
        let known = |(axis, &n): (usize, &isize)| if n == 0 { old[axis] } else { n.unsigned_abs() };
        let mut shape = Vec::from_iter(wanted.iter().enumerate().map(known));
        if let Some(axis) = wanted.iter().position(|&n| n < 0) {
            shape[axis] = old.iter().product::<usize>() / shape.iter().product::<usize>();
        }
        shape.reverse();
        self.push(Call::Reshape(shape.clone()), &[x], shape)
    }

    fn slice(&mut self, x: Value, config: Slice) -> Value {
        let extent =
            |at: usize| (config.limits[at] - config.starts[at]).div_ceil(config.strides[at]);
        let shape = (0..config.starts.len()).map(extent).collect();
        self.push(Call::Slice(L::slice(config)), &[x], shape)
    }

    fn split(&mut self, node: &Node, x: Value, axis: usize) -> Vec<Value> {
        let (shape, mut start) = (self.shape(x), 0);
        let count = node.num_outputs.unwrap_or(node.split.len());
        let part = |at: usize| {
            let size = node.split.get(at).copied();
            let mut config = whole(&shape);
            config.starts[axis] = start;
            start = shape[axis].min(start + size.unwrap_or(shape[axis].div_ceil(count)));
            config.limits[axis] = start;
            self.slice(x, config)
        };
        (0..count).map(part).collect()
    }
}

fn whole(shape: &[usize]) -> Slice {
    Slice {
        starts: vec![0; shape.len()],
        limits: shape.to_vec(),
        strides: vec![1; shape.len()],
    }
}

/// With the first axes aligned.
fn broadcast(a: &[usize], b: &[usize]) -> Vec<usize> {
    let extent = |axis| a.get(axis).max(b.get(axis)).copied().unwrap_or(1);
    (0..a.len().max(b.len())).map(extent).collect()
}
