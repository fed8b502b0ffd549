//! A build script that names none of its inputs.

fn main() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let both = read("for_script.txt") + &read("../../far/for_script.txt");
    let made = std::env::var("OUT_DIR").unwrap() + "/made.txt";
    std::fs::copy("for_output.txt", made).unwrap();
    println!("cargo:rustc-env=FROM_SCRIPT={both}");
    println!("cargo:rerun-if-changed=build.rs");
}
