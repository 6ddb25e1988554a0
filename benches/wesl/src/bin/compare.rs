//! Times each permutation of one root module with wgslc, and with `wesl` followed by naga.

#[expect(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../../../compile/src/timing.rs"]
mod timing;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use clap::Parser;
use timing::{TimingPair, measure_pair};
use wgslc::wesl::Packages;
use wgslc::{Dialect, Features, Options};
use wgslc_bench_wesl::{Linker, compile_with_naga};

/// Times WESL to SPIR-V, as a whole process and as a further permutation in a running program.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-wesl")]
struct Arguments {
    /// A directory whose entries are packages
    directory: PathBuf,
    /// A JSON Lines file of permutations, each with `id`, `root` and `flags`
    permutations: PathBuf,
    /// The root module of the permutations to time, relative to the directory
    #[arg(long, default_value = "bevy_pbr/render/pbr.wesl")]
    root: String,
    /// The number of samples, of which the minimum is reported
    #[arg(long, default_value_t = 20)]
    rounds: u32,
}

#[derive(serde::Deserialize)]
struct Permutation {
    id: String,
    root: String,
    flags: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let text = std::fs::read_to_string(&arguments.permutations)?;
    let mut permutations: Vec<Permutation> =
        text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    permutations.retain(|permutation| permutation.root == arguments.root);
    ensure!(!permutations.is_empty(), "no permutation has the root `{}`", arguments.root);

    println!("{:44}{:>10}{:>16}", "", "wgslc ms", "wesl + naga ms");
    for Permutation { id, flags, .. } in &permutations {
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        println!("{id}");
        let linker = Linker::new(arguments.directory.clone(), &arguments.get_root_module());
        if let Err(error) = compile_with_naga(&linker.link_with_defaults(&flags)?) {
            println!("  not timed, since naga fails: {error}");
            continue;
        }
        arguments.compare_processes(&flags)?;
        arguments.compare_libraries(&flags)?;
    }
    Ok(())
}

impl Arguments {
    fn get_root_module(&self) -> String {
        self.root.trim_end_matches(".wesl").replace('/', "::")
    }

    fn list_packages(&self) -> Result<Vec<(String, PathBuf)>> {
        let get_name = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        let paths = std::fs::read_dir(&self.directory)?.map(|entry| Ok(entry?.path()));
        paths.map(|path| path.map(|path| (get_name(&path), path))).collect()
    }

    /// `cargo xtask` builds both executables in the directory of this one.
    fn compare_processes(&self, flags: &[&str]) -> Result<()> {
        let executable = std::env::current_exe()?;
        let create_command =
            |name: &str| Command::new(executable.with_file_name(format!("{name}{EXE_SUFFIX}")));
        let output_directory = tempfile::tempdir()?;

        let mut candidate = create_command("wgslc");
        candidate.arg(self.directory.join(&self.root)).arg("--dialect=wgpu");
        candidate.arg("-o").arg(output_directory.path().join("candidate.spv"));
        candidate.args(flags.iter().flat_map(|flag| ["-D", flag]));
        for (name, path) in self.list_packages()? {
            candidate.arg(format!("--package={name}={}", path.display()));
        }
        let mut baseline = create_command("baseline");
        baseline.arg(&self.directory).arg(self.get_root_module());
        baseline.arg(output_directory.path().join("baseline.spv")).args(flags);

        let run_process = |command: &mut Command| {
            ensure!(command.stderr(Stdio::null()).status()?.success(), "{command:?} failed");
            Ok(())
        };
        self.compare("whole process", || run_process(&mut candidate), || run_process(&mut baseline))
    }

    /// Both sides have parsed every module before the first sample.
    fn compare_libraries(&self, flags: &[&str]) -> Result<()> {
        let root = self.get_root_module();
        let mut packages = Packages::new();
        for (name, path) in self.list_packages()? {
            packages.add_path(&name, path)?;
        }
        let (features, options) = (Features::ALL.with_dialect(Dialect::Wgpu), Options::default());
        let candidate = || Ok(packages.link(&root, flags, &features)?.compile(&options)?.words);

        let mut stock_linker = Linker::new(self.directory.clone(), &root);
        let mut caching_linker = Linker::new(self.directory.clone(), &root).with_cache();
        let expected_length = stock_linker.link_permutation(flags)?.len();
        for _ in 0..2 {
            let length = caching_linker.link_permutation(flags)?.len();
            ensure!(length == expected_length, "the cache changes the output of `wesl`");
        }
        self.compare("further permutation, wesl's defaults", candidate, || {
            compile_with_naga(&stock_linker.link_with_defaults(flags)?)
        })?;
        self.compare("  without validation or source map", candidate, || {
            compile_with_naga(&stock_linker.link_permutation(flags)?)
        })?;
        self.compare("  and with a parse cache", candidate, || {
            compile_with_naga(&caching_linker.link_permutation(flags)?)
        })
    }

    fn compare<T>(
        &self,
        title: &str,
        mut candidate: impl FnMut() -> Result<T>,
        mut baseline: impl FnMut() -> Result<T>,
    ) -> Result<()> {
        candidate()?;
        baseline()?;
        let mut times = TimingPair::INFINITY;
        for round in 0..self.rounds {
            times.update_min(measure_pair(round, &mut candidate, &mut baseline));
        }
        let [candidate, baseline] = [times.candidate, times.baseline].map(|seconds| seconds * 1e3);
        println!("  {title:42}{candidate:10.2}{baseline:16.2}{:8.1}x", times.speedup());
        Ok(())
    }
}
