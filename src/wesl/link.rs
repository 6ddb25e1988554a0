//! Links one permutation: supplies the front end with modules, and records which it requested.

use super::cache::CachedModule;
use super::{LoadError, ModuleSource, Packages};
use crate::source::OwnedSource;
use crate::{Error, ErrorKind, Features, Module, catch_panic, phases};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use wgslc_frontend::link::{self, PackageId, Program};
use wgslc_frontend::print::print_wgsl;
use wgslc_frontend::syntax::wesl::ParsedModule;
use wgslc_ir::Dialect;
use wgslc_ir::limits::MAX_SOURCE_BYTES;

/// A module that a link requested.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependency {
    /// The module path, as [`Packages::replace_module`] takes it.
    pub module: String,
    /// The file that the resolver read or failed to read, if any.
    pub path: Option<PathBuf>,
    /// `false` if the resolver has no such module.
    pub exists: bool,
}

/// What a [`Module`] retains of its link.
pub(crate) struct LinkResult {
    program: Program,
    dependencies: Vec<Dependency>,
}

impl Packages {
    /// Validates the permutation of the module at `root`, such as `app::main`, in which exactly
    /// `flags` are true.
    ///
    /// # Errors
    /// As for [`Module::parse_with`], and if a module cannot be loaded.
    pub fn link(&self, root: &str, flags: &[&str], features: &Features) -> Result<Module, Error> {
        self.link_and_check(root, None, flags, features)
    }

    /// Like [`Packages::link`], with `source` as the module at `root` for this call only.
    ///
    /// # Errors
    /// As for [`Packages::link`].
    pub fn link_source(
        &self,
        root: &str,
        source: ModuleSource,
        flags: &[&str],
        features: &Features,
    ) -> Result<Module, Error> {
        self.link_and_check(root, Some(source), flags, features)
    }

    /// Returns linked WGSL without type checking, for test suites whose cases are ill-typed.
    #[doc(hidden)]
    pub fn link_unchecked(
        &self,
        root: &str,
        flags: &[&str],
        features: &Features,
    ) -> Result<String, Error> {
        let (program, source) = Loader::new(self, features).link_modules(root, None, flags)?;
        if let Some(errors) = program.get_errors() {
            return Err(Error::new(ErrorKind::ShaderCreation, source.as_source(), errors));
        }
        print_program(&program, &source)
    }

    fn link_and_check(
        &self,
        root: &str,
        root_source: Option<ModuleSource>,
        flags: &[&str],
        features: &Features,
    ) -> Result<Module, Error> {
        let mut loader = Loader::new(self, features);
        let result = catch_panic(|| {
            let (mut program, source) = loader.link_modules(root, root_source, flags)?;
            let (checked, warnings) =
                phases::convert_check_result(source.as_source(), program.check(features.0))?;
            Ok::<_, Error>((Module::from_checked(source, checked, warnings), program))
        });
        let Loader { dependencies, has_load_error, .. } = loader;
        match result {
            Ok((mut module, program)) => {
                module.link_result = Some(Box::new(LinkResult { program, dependencies }));
                Ok(module)
            }
            Err(error) if has_load_error => {
                Err(error.with_dependencies(dependencies).into_load_error())
            }
            Err(error) => Err(error.with_dependencies(dependencies)),
        }
    }
}

impl Module {
    /// The modules that this one was linked from, the root first. It is empty for WGSL.
    pub fn dependencies(&self) -> &[Dependency] {
        self.link_result.as_ref().map_or(&[], |result| &result.dependencies)
    }

    /// Returns the program as one WGSL file: linked WESL, or the source of a WGSL module.
    ///
    /// # Errors
    /// If the module is a concatenation of WGSL files, or if a name in its interface shadows a
    /// predeclared name that another WESL module uses.
    pub fn to_wgsl(&self) -> Result<String, Error> {
        let source = self.source.as_source();
        match &self.link_result {
            Some(result) => print_program(&result.program, &self.source),
            None if source.file_count() == 1 => Ok(source.text.into()),
            None => {
                let message = "a concatenation of WGSL files cannot be written as one file";
                let diagnostic = wgslc_ir::Diagnostic::error(None, message);
                Err(Error::new(ErrorKind::ShaderCreation, source, [diagnostic]))
            }
        }
    }
}

fn print_program(program: &Program, source: &OwnedSource) -> Result<String, Error> {
    catch_panic(|| {
        print_wgsl(program)
            .map_err(|error| Error::new(ErrorKind::ShaderCreation, source.as_source(), [*error]))
    })
}

/// The state of one link.
struct Loader<'a> {
    packages: &'a Packages,
    dialect: Dialect,
    loaded_modules: Vec<(Arc<ParsedModule>, Arc<ModuleSource>)>,
    loaded_bytes: usize,
    dependencies: Vec<Dependency>,
    has_load_error: bool,
}

impl<'a> Loader<'a> {
    fn new(packages: &'a Packages, features: &Features) -> Self {
        Self {
            packages,
            dialect: features.0.dialect,
            loaded_modules: Vec::new(),
            loaded_bytes: 0,
            dependencies: Vec::new(),
            has_load_error: false,
        }
    }

    fn link_modules(
        &mut self,
        root: &str,
        root_source: Option<ModuleSource>,
        flags: &[&str],
    ) -> Result<(Program, OwnedSource), Error> {
        let (package, path) = self.packages.split_module_path(root)?;
        let parsed = match root_source {
            Some(source) => self.record_result(package, path, Ok(Some(CachedModule::new(source)))),
            None => link::Loader::load_module(self, package, path),
        };
        let parsed =
            parsed.and_then(|parsed| parsed.ok_or_else(|| format!("there is no module `{root}`")));
        let parsed = parsed.map_err(Error::from_load_message)?;
        // The length decides most comparisons.
        let flags: BTreeSet<_> = flags.iter().map(|&flag| (flag.len(), flag)).collect();
        let program =
            link::link(self, (package, path), parsed, &|flag| flags.contains(&(flag.len(), flag)));
        // A module that exceeds a limit is loaded, but is not in the program.
        let mut loaded_modules = self.loaded_modules.drain(..);
        let files = program.modules().iter().filter_map(|module| {
            let (_, source) =
                loaded_modules.find(|(parsed, _)| Arc::ptr_eq(parsed, &module.parsed))?;
            Some((source, module.span))
        });
        let (sources, file_spans) = files.unzip();
        Ok((program, OwnedSource::from_modules(sources, file_spans)))
    }

    fn record_result(
        &mut self,
        package: PackageId,
        path: &str,
        result: Result<Option<Arc<CachedModule>>, LoadError>,
    ) -> Result<Option<Arc<ParsedModule>>, String> {
        self.dependencies.push(Dependency {
            module: self.packages.join_module_path(package, path),
            path: match &result {
                Ok(module) => module.as_ref().and_then(|module| module.source.path.clone()),
                Err(error) => error.path.clone(),
            },
            exists: !matches!(result, Ok(None)),
        });
        let module = result.map_err(|error| {
            self.has_load_error |= !error.is_shader_error;
            error.message
        })?;
        Ok(module.map(|module| {
            let parsed = module.get_or_parse(self.dialect);
            self.loaded_bytes += module.source.text.len();
            self.loaded_modules.push((Arc::clone(&parsed), Arc::clone(&module.source)));
            parsed
        }))
    }
}

impl link::Loader for Loader<'_> {
    fn load_module(
        &mut self,
        package: PackageId,
        path: &str,
    ) -> Result<Option<Arc<ParsedModule>>, String> {
        // The linker has reported the limit, and would go on requesting modules.
        if self.loaded_bytes > MAX_SOURCE_BYTES {
            return Err(format!(
                "this module is not loaded, since others exceed {MAX_SOURCE_BYTES} bytes"
            ));
        }
        let entry = self.packages.get_entry(package);
        self.record_result(package, path, entry.cache.get_or_load(path, &*entry.package.resolver))
    }

    fn find_package(&self, importer: PackageId, name: &str) -> Option<PackageId> {
        self.packages.find_dependency(importer, name)
    }

    fn get_package_name(&self, package: PackageId) -> &str {
        self.packages.get_display_name(package)
    }

    fn has_manifest(&self, package: PackageId) -> bool {
        self.packages.get_entry(package).package.has_strict_visibility
    }

    fn list_packages(&self, importer: PackageId) -> Vec<String> {
        self.packages.list_dependencies(importer)
    }

    fn list_modules(&self, package: PackageId, parent: &str) -> Vec<String> {
        // Sorted, so that a suggestion does not depend on the order of directory entries.
        let mut names = self.packages.get_entry(package).package.resolver.list_children(parent);
        names.sort();
        names.dedup();
        names
    }
}
