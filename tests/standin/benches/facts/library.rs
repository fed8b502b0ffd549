pub fn facts() -> Vec<String> {
    vec![
        env!("FROM_SCRIPT").into(),
        macros::read!().into(),
        include_str!(concat!(env!("OUT_DIR"), "/made.txt")).into(),
        std::env::var("WORD").unwrap(),
        #[cfg(feature = "paths")]
        by_paths(),
    ]
}

#[cfg(feature = "paths")]
fn by_paths() -> String {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let tables = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tables"));
    read(concat!(env!("CARGO_MANIFEST_DIR"), "/at_run_time.txt"))
        + &read(concat!(env!("OUT_DIR"), "/made.txt"))
        + &tables.unwrap().count().to_string()
}
