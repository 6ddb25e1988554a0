//! Code shared by the compile-time benchmarks: input selection, both compilers, and timing.

pub mod baseline;
pub mod candidate;
pub mod timing;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use testkit::suite;

pub struct Shader {
    pub name: String,
    pub source: String,
    pub dialect: wgslc::Dialect,
}

#[derive(clap::Args)]
pub struct Selection {
    /// A file, or a directory to search recursively for .wgsl files and conformance suites
    pub directory: PathBuf,
    /// Use only the shaders whose name contains this
    pub filter: Option<String>,
}

impl Selection {
    pub fn load_shaders(&self) -> Result<Vec<Shader>> {
        let (mut shaders, mut unsupported_count) = (Vec::new(), 0);
        let prefix = self.directory.join("").display().to_string();
        for file in suite::find_files(&self.directory)? {
            for case in suite::read_cases(&file, usize::MAX)? {
                let name = case.id.strip_prefix(&prefix).unwrap_or(&case.id).to_owned();
                if !name.contains(self.filter.as_deref().unwrap_or_default()) {
                    continue;
                }
                match case.get_features() {
                    Some(features) => shaders.push(Shader {
                        name,
                        source: case.wgsl,
                        dialect: features.dialect(),
                    }),
                    None => unsupported_count += 1,
                }
            }
        }
        if unsupported_count > 0 {
            println!("not run: {unsupported_count} cases in unsupported dialects");
        }
        ensure!(!shaders.is_empty(), "no shader was selected in {}", self.directory.display());
        Ok(shaders)
    }
}

/// Runs `compile`. The error is the first line of its message. naga panics on some shaders, which
/// also counts as an error.
pub fn try_compile<T>(compile: impl FnOnce() -> Result<T>) -> Result<T, String> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let result = catch_unwind(AssertUnwindSafe(compile));
    std::panic::set_hook(hook);
    let result = result.map_err(|_| "panicked".to_owned())?;
    result.map_err(|error| format!("{error:#}").lines().next().unwrap_or_default().to_owned())
}
