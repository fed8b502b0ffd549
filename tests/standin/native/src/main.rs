//! Just enough of the protocol, with no dependency to compile.

mod families;
#[cfg(feature = "_plain")]
mod plain;

use std::{fs, hint::black_box, io, time::Instant};

const HEADER: usize = 128;

fn fields<'a>(request: &'a str, name: &str) -> Vec<&'a str> {
    let after = request
        .split(&format!("\"{name}\": "))
        .skip(1)
        .collect::<Vec<_>>();
    let values = after
        .iter()
        .filter_map(|rest| rest.split([',', '}']).next());
    values.map(|value| value.trim_matches('"')).collect()
}

fn read(path: &str) -> Vec<f64> {
    let bytes = fs::read(path).unwrap();
    let values = bytes[HEADER..].as_chunks().0.iter();
    values.copied().map(f64::from_le_bytes).collect()
}

fn write(path: &str, values: &[f64]) {
    let shape = match values.len() {
        1 => String::new(),
        length => format!("{length},"),
    };
    let about = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape})}}");
    let mut bytes = [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{about:117}\n").as_bytes(),
    ]
    .concat();
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    fs::write(path, bytes).unwrap();
}

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn bench_clock_starts() {
    black_box(1);
}

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn bench_clock_stops() {
    black_box(2);
}

fn main() {
    let (mut call, mut inputs, mut output) = (None, Vec::new(), Vec::new());
    for request in io::stdin().lines().map(Result::unwrap) {
        let field = |name| fields(&request, name)[0];
        match field("do") {
            "hello" => println!(
                r#"{{"protocol":1,"library":"stand-in","version":"1","build":"{}"}}"#,
                env!("BENCH_BUILD")
            ),
            "load" => {
                call = families::find(field("op"));
                inputs = fields(&request, "path").into_iter().map(read).collect();
                println!(r#"{{"ok":true}}"#);
            }
            "time" => {
                bench_clock_starts();
                let start = Instant::now();
                for _ in 0..field("calls").parse().unwrap() {
                    output = black_box(call.unwrap()(&inputs));
                }
                let elapsed = start.elapsed();
                bench_clock_stops();
                println!(r#"{{"ns":{}}}"#, elapsed.as_nanos());
            }
            _ => {
                write(&format!("{}/0.npy", field("dir")), &output);
                println!(r#"{{"outputs":[{{"path":"0.npy"}}]}}"#);
            }
        }
    }
}
