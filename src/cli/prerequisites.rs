//! The files that jobs read: lists them for `--depfile`, and keeps outputs from replacing them.

use crate::depfile::{self, Rule};
use crate::destination::Destination;
use crate::failure::Failure;
use crate::format::Format;
use crate::job::{Job, JobContext};
use crate::output::Contents;
use std::path::{Path, PathBuf};
use wgslc::Module;
use wgslc::wesl::Dependency;
use wgslc_ir::limits::MAX_SOURCE_BYTES;

impl JobContext<'_> {
    /// Linked WGSL from one job could replace a file that another imports, and the jobs run
    /// concurrently. So if such an output exists, this links every input before any is written.
    pub fn check_imports_of_batch(&self) -> Result<(), Failure> {
        let mut outputs = self.plan.jobs.iter().flat_map(|job| &job.outputs);
        if !outputs
            .any(|output| output.format == Format::Wgsl && output.destination.metadata.is_some())
        {
            return Ok(());
        }
        for job in self.plan.jobs.iter().filter(|job| job.module_path.is_some()) {
            // A stream can be read only once. The job itself reports every other error.
            let is_file = job.input.as_path().is_some_and(Path::is_file);
            if let Some(Ok(source)) = is_file.then(|| job.input.read_source(MAX_SOURCE_BYTES)) {
                let result = job.parse_module(&[source.as_file()], self);
                self.check_imports(
                    result.as_ref().map_or_else(wgslc::Error::dependencies, Module::dependencies),
                )?;
            }
        }
        Ok(())
    }

    pub fn check_imports(&self, dependencies: &[Dependency]) -> Result<(), Failure> {
        self.list_imports(dependencies).try_for_each(|path| self.plan.aliases.check_import(path))
    }

    /// Lists the imported files, and each `wesl.toml`.
    fn list_imports<'d>(
        &'d self,
        dependencies: &'d [Dependency],
    ) -> impl Iterator<Item = &'d Path> {
        let manifests = self.plan.linker.iter().flat_map(|linker| linker.manifest_paths());
        let modules = dependencies.iter().filter_map(|dependency| dependency.path.as_ref());
        modules.chain(manifests).map(PathBuf::as_path)
    }

    /// Call it after every job has succeeded.
    pub fn format_depfile(&self) -> Result<Option<(&Destination, Contents)>, Failure> {
        let Some(destination) = &self.plan.depfile else { return Ok(None) };
        let rules = self.plan.jobs.iter().filter_map(|job| {
            Some(Rule { targets: job.list_targets(), prerequisites: job.prerequisites.get()? })
        });
        let text = depfile::format_rules(&rules.collect::<Vec<_>>())?;
        Ok(Some((destination, Contents::Text(text))))
    }
}

impl Job<'_> {
    pub fn record_prerequisites(&self, module: &Module, context: &JobContext) {
        let includes = context.plan.includes.iter().filter(|&&include| include != self.input);
        let inputs = [&self.input].into_iter().chain(includes).filter_map(|input| input.as_path());
        let paths = inputs.chain(context.list_imports(module.dependencies()));
        _ = self.prerequisites.set(paths.map(Path::to_owned).collect());
    }
}
