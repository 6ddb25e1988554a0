//! Compiles the permutations in a JSON Lines file, in the `wgpu` dialect.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use testkit::suite::{self, Case, Expectation};
use testkit::{spirv, wesl};
use wgslc::wesl::Packages;
use wgslc::{Dialect, Features, Module, Options};

use super::{create_case, run_selected};
use crate::Arguments;
use crate::case_runner::{CaseResult, Failure, choose_override_values};

const FEATURES: Features = Features::ALL.with_dialect(Dialect::Wgpu);

#[derive(Deserialize)]
struct Permutation {
    /// `package/module:configuration`
    id: String,
    /// The file of the root module, relative to the directory of packages.
    root: String,
    flags: Vec<String>,
    entry_points: BTreeSet<String>,
}

struct Runner {
    packages: Packages,
    options: Options,
    /// WGSL, by `configuration/package.module`.
    linked_copies: HashMap<String, String>,
    compared_count: AtomicUsize,
}

pub fn run_cases(arguments: &Arguments, directory: &Path) -> Result<(Vec<Case>, Vec<CaseResult>)> {
    let text = std::fs::read_to_string(&arguments.path)
        .with_context(|| format!("cannot read {}", arguments.path.display()))?;
    let permutations: Vec<Permutation> =
        text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let mut packages = Packages::new();
    for entry in directory.read_dir().context("cannot list the packages")? {
        let path = entry?.path();
        packages.add_path(&path.file_stem().unwrap_or_default().to_string_lossy(), &path)?;
    }
    let copies = arguments.linked_copies.as_ref().map(|path| suite::read_cases(path, usize::MAX));
    let linked_copies = (copies.transpose()?.into_iter().flatten())
        .filter_map(|case| Some((case.id.split_once('/')?.1.to_owned(), case.wgsl)))
        .collect();
    let options = arguments.to_options();
    let runner = Runner { packages, options, linked_copies, compared_count: 0.into() };
    let results = run_selected(
        &permutations,
        arguments,
        |permutation| create_case(permutation.id.clone(), String::new(), Expectation::Valid),
        |permutation| runner.run_permutation(permutation),
    )?;
    if arguments.linked_copies.is_some() {
        let count = runner.compared_count.into_inner();
        println!("compared the reflection of {count} cases with that of a linked copy");
        ensure!(count > 0 || results.1.iter().any(Result::is_err), "no case has a linked copy");
    }
    Ok(results)
}

impl Runner {
    fn run_permutation(&self, permutation: &Permutation) -> CaseResult {
        let root = permutation.root.trim_end_matches(".wesl").replace('/', "::");
        let flags: Vec<&str> = permutation.flags.iter().map(String::as_str).collect();
        let module = (self.packages.link(&root, &flags, &FEATURES))
            .map_err(|error| Failure::from_compiler_error("shader rejected", &error))?;
        let (output, options) = self.compile_module(&module)?;
        let environment =
            spirv::get_environment(&output.words, options.device.standard_uniform_layout);
        spirv::validate_for(&environment, &output.words)
            .map_err(|message| Failure::new("invalid SPIR-V", message))?;

        let entry_points = output.reflection.entry_points.iter();
        let names: BTreeSet<String> = entry_points.map(|entry| entry.name.clone()).collect();
        if names != permutation.entry_points {
            let detail = format!("{names:?}, expected {:?}", permutation.entry_points);
            return Err(Failure::new("wrong entry points", detail));
        }
        wesl::check_emitted_wgsl(&module, &FEATURES, &options)
            .map_err(|message| Failure::new("--emit wgsl", message))?;

        let Some(wgsl) = self.find_linked_copy(&permutation.id) else { return Ok(()) };
        let copy = Module::parse_with(wgsl, &FEATURES)
            .map_err(|error| Failure::from_compiler_error("linked copy rejected", &error))?;
        self.compared_count.fetch_add(1, Relaxed);
        wesl::compare_with_mangled(&output.reflection, &self.compile_module(&copy)?.0.reflection)
            .map_err(|message| Failure::new("linked copy", message))
    }

    fn compile_module(&self, module: &Module) -> Result<(wgslc::Output, Options), Failure> {
        let options = Options { overrides: choose_override_values(module), ..self.options.clone() };
        let output = (module.compile(&options))
            .map_err(|error| Failure::from_compiler_error("pipeline rejected", &error))?;
        Ok((output, options))
    }

    fn find_linked_copy(&self, id: &str) -> Option<&String> {
        let (module, configuration) = id.split_once(':')?;
        self.linked_copies.get(&format!("{configuration}/{}", module.replace('/', ".")))
    }
}
