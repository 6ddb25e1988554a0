//! Compiles each file under `shaders/` to `$OUT_DIR/NAME.spv`, with its host types in
//! `$OUT_DIR/NAME.rs`.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out_dir = env::var("OUT_DIR")?;
    let options = wgslc::Options { optimize: true, ..Default::default() };
    for entry in fs::read_dir("shaders")? {
        let entry = entry?;
        let path = entry.path();
        if path.extension().is_none_or(|extension| extension != "wgsl") {
            continue;
        }
        let source = fs::read_to_string(&path)?;
        // The library is as strict as WGSL, which allows no byte order mark.
        let source = source.trim_start_matches('\u{feff}');
        let renderer = wgslc::Renderer::new(path.display().to_string(), source);
        let compiled = wgslc::Module::parse(source)
            .and_then(|module| Ok((module.compile(&options)?, module.host_types(&options)?)));
        match compiled {
            Ok((output, types)) => {
                print_cargo_message("warning", &renderer.render(&output.warnings));
                let bytes: Vec<u8> =
                    output.words.iter().flat_map(|word| word.to_le_bytes()).collect();
                let output_path = Path::new(&out_dir).join(entry.file_name());
                fs::write(output_path.with_extension("spv"), bytes)?;
                fs::write(output_path.with_extension("rs"), types.to_rust())?;
            }
            Err(error) => print_cargo_message("error", &renderer.render(error.diagnostics())),
        }
    }
    Ok(())
}

/// Cargo shows the lines, and fails the build if they are errors.
fn print_cargo_message(level: &str, text: &str) {
    text.lines().for_each(|line| println!("cargo::{level}={line}"));
}
