//! Each `.wgsl` file under this directory has an adjacent snapshot of its rendered diagnostics: the
//! module's, then those of a pipeline with the default options.
//!
//! A file may instead start with lines of `// wgslc OPTIONS`, and the binary is run with each.
//!
//! `cargo test --test diagnostics` compares them; with `INSTA_UPDATE=always` it rewrites them.
//! `INSTA_GLOB_FILTER='**/syntax/*'` selects a subset.

mod buffer_views;
mod limits;
#[path = "../support/snapshot.rs"]
mod snapshot;

use std::path::Path;
use std::process::Command;

use wgslc::{Diagnostic, Module, Options, Renderer};

fn collect_diagnostics(source: &str) -> Vec<Diagnostic> {
    let diagnostics = match Module::parse(source) {
        Err(error) => error.diagnostics().to_vec(),
        Ok(module) => match module.compile(&Options::default()) {
            Err(error) => [module.warnings(), error.diagnostics()].concat(),
            Ok(output) => output.warnings,
        },
    };
    assert!(!diagnostics.is_empty(), "expected at least one diagnostic");
    diagnostics
}

/// Runs the binary on the file `name` in `directory`, and returns its diagnostics. The exit status
/// must be 1 if they include an error, and otherwise 0.
fn run_expecting_diagnostics(directory: &Path, name: &str, options: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_wgslc"))
        .current_dir(directory)
        .args([name, "-o", "-", "--emit", "spvasm", "--color", "never"])
        .args(options.split_whitespace())
        .output()
        .unwrap();
    let text = format!("$ wgslc {name} {options}\n{}\n", String::from_utf8(output.stderr).unwrap());
    let has_line = |prefix| text.lines().any(|line| line.starts_with(prefix));
    assert!(has_line("error") || has_line("warning"), "{text}");
    assert_eq!(output.status.code(), Some(has_line("error").into()), "{text}");
    text
}

#[test]
fn diagnostics_match_their_snapshots() {
    insta::glob!("**/*.wgsl", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        let name = path.file_name().unwrap().to_string_lossy();
        let runs = source.lines().map_while(|line| line.strip_prefix("// wgslc "));
        let mut text: String = runs
            .map(|options| run_expecting_diagnostics(path.parent().unwrap(), &name, options))
            .collect();
        if text.is_empty() {
            text = Renderer::new(name, &source).render(&collect_diagnostics(&source));
        }
        snapshot::assert_adjacent_snapshot(path, "", &text);
    });
}
