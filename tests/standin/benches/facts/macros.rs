use proc_macro::TokenStream;

/// Cargo cannot know that this reads a file.
#[proc_macro]
pub fn read(_: TokenStream) -> TokenStream {
    let folder = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    let text = std::fs::read_to_string(folder + "/for_macro.txt").unwrap();
    format!("{text:?}").parse().unwrap()
}
