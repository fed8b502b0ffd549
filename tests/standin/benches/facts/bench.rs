use std::io::Write;

fn all(c: &mut criterion::Criterion) {
    let mut line = spinner::facts().join(" ");
    if let Some(program) = option_env!("CARGO_BIN_EXE_spinner") {
        let output = std::process::Command::new(program).output().unwrap();
        line += &String::from_utf8(output.stdout).unwrap();
    }
    let journal = std::fs::File::options()
        .create(true)
        .append(true)
        .open("JOURNAL");
    journal
        .unwrap()
        .write_all((line + "\n").as_bytes())
        .unwrap();
    c.bench_function("work", |b| b.iter(spinner::work));
}

criterion::criterion_group!(group, all);
criterion::criterion_main!(group);
