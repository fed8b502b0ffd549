mod api;
mod objects;
mod problems;

use anyhow::{Result, ensure};
use bench_worker::{Array, Harness, Hello, Layout, Outputs, Timed, serve, unsupported};
use reference_shared::hello;

use api::{DESTINATION, Dtype, OPENMP, dnnl_data_type_size, dnnl_version, omp_get_max_threads};
use objects::{Cpu, Memory, row_major};
use problems::{Output, Problem};

/// NaN in every floating-point type. As an integer it is -1 or 255, which few results are.
const POISON: u8 = 0xff;

fn main() -> Result<()> {
    let (release, cpu) = (dnnl_version(), Cpu::open()?);
    let openmp = release.cpu_runtime == OPENMP;
    ensure!(openmp, "this oneDNN's threads are not OpenMP's");
    let [major, minor, patch] = release.numbers;
    let hello = Hello {
        version: format!("{major}.{minor}.{patch}").leak(),
        ..hello("onednn", &[])
    };
    serve(hello, |load, harness| {
        let pose = match load.op.as_str() {
            _ if !load.route().is_empty() => return load.unknown_route(),
            "dnn_conv_into" => problems::conv,
            "dnn_eltwise_into" => problems::eltwise,
            "dnn_reorder_into" => problems::reorder,
            op => return unsupported(format!("operation {op}")),
        };
        run(&cpu, pose(&cpu, load)?, harness)
    })
}

fn run(cpu: &Cpu, problem: Problem, harness: &mut Harness) -> Result<()> {
    let (plan, mut operands) = (problem.plan, problem.inputs);
    eprintln!("oneDNN chose {:?}", plan.implementation()?);
    for (role, memory) in &mut operands {
        *memory = cpu.converted(memory, plan.layout(*role))?;
    }
    let (primitive, destination) = (plan.primitive()?, cpu.zeros(plan.layout(DESTINATION))?);
    let arguments = operands.iter().map(|(role, memory)| memory.argument(*role));
    let arguments = Vec::from_iter(arguments.chain([destination.argument(DESTINATION)]));

    let case = Timed::new(
        destination,
        |_| cpu.execute(&primitive, &arguments),
        |destination, ()| read(cpu, destination, &problem.output),
    );
    let case = case.reset(|destination, _| {
        let bytes = destination.bytes();
        // SAFETY: this is the slice's own range. `fill` is a loop in an unoptimised build, slow
        // enough for the harness to doubt the clock.
        unsafe { bytes.as_mut_ptr().write_bytes(POISON, bytes.len()) };
        Ok(())
    });
    harness.run(omp_get_max_threads().try_into()?, case)
}

fn read(cpu: &Cpu, destination: &mut Memory, output: &Output) -> Result<Outputs> {
    let widened = |memory: &Memory, shape: &[usize]| {
        let mut values = cpu.converted(memory, row_major(shape, Dtype::F32)?.0)?;
        let reversed = Vec::from_iter(shape.iter().rev().copied());
        let array = Layout::Reversed.output(Array::new(&reversed, values.floats()));
        Ok(Outputs::from_iter([array]))
    };
    match output {
        Output::Logical(shape) => widened(destination, shape),
        Output::Memory(dtype) => {
            let shape = [destination.bytes().len() / dnnl_data_type_size(*dtype)];
            let mut vector = cpu.zeros(row_major(&shape, *dtype)?.0)?;
            vector.bytes().copy_from_slice(destination.bytes());
            widened(&vector, &shape)
        }
    }
}
