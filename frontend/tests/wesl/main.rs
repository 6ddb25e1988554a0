//! Parsing and linking of WESL, over modules in memory.

mod conditions;
mod imports;
mod limits;
mod visibility;

use std::sync::Arc;

use wgslc_frontend::CheckedModule;
use wgslc_frontend::link::{Loader, PackageId, link};
use wgslc_frontend::syntax::wesl::ParsedModule;
use wgslc_ir::{Diagnostic, Dialect, Features};

/// The first two have a manifest.
const PACKAGES: [&str; 4] = ["strict", "library", "app", "loose"];

/// Each module's path starts with its package. The first module is the root.
type Modules<'a> = &'a [(&'a str, &'a str)];

struct MemoryLoader<'a>(Modules<'a>);

fn split_path(path: &str) -> (PackageId, &str) {
    let (package, path) = path.split_once("::").unwrap_or((path, ""));
    (PackageId(PACKAGES.iter().position(|&name| name == package).unwrap()), path)
}

impl Loader for MemoryLoader<'_> {
    fn find_package(&self, _: PackageId, name: &str) -> Option<PackageId> {
        PACKAGES.iter().position(|&package| package == name).map(PackageId)
    }

    fn get_package_name(&self, package: PackageId) -> &str {
        PACKAGES[package.0]
    }

    fn has_manifest(&self, package: PackageId) -> bool {
        package.0 < 2
    }

    fn load_module(
        &mut self,
        package: PackageId,
        path: &str,
    ) -> Result<Option<Arc<ParsedModule>>, String> {
        let module = self.0.iter().find(|module| split_path(module.0) == (package, path));
        Ok(module.map(|&(_, text)| Arc::new(ParsedModule::parse(text.into(), Dialect::Webgpu))))
    }

    fn list_packages(&self, _: PackageId) -> Vec<String> {
        PACKAGES.map(String::from).into()
    }

    fn list_modules(&self, package: PackageId, parent: &str) -> Vec<String> {
        let paths =
            self.0.iter().map(|module| split_path(module.0)).filter(|path| path.0 == package);
        let children = paths.filter_map(|(_, path)| path.strip_prefix(parent));
        children
            .filter_map(|rest| Some(rest.trim_start_matches("::").split("::").next()?.into()))
            .collect()
    }
}

fn check_program(modules: Modules, flags: &[&str]) -> Result<CheckedModule, Vec<Diagnostic>> {
    let (mut loader, root_path) = (MemoryLoader(modules), split_path(modules[0].0));
    let root = loader.load_module(root_path.0, root_path.1).unwrap().unwrap();
    link(&mut loader, root_path, root, &|flag| flags.contains(&flag)).check(Features::ALL)
}

/// The sources state what each name must resolve to with `const_assert`.
#[track_caller]
fn assert_valid(modules: Modules, flags: &[&str]) -> CheckedModule {
    check_program(modules, flags).unwrap_or_else(|errors| panic!("{flags:?}: {errors:#?}"))
}

/// Asserts that there is one error, and that its message or its help has `expected`.
#[track_caller]
fn assert_error(modules: Modules, flags: &[&str], expected: &str) {
    let errors =
        check_program(modules, flags).err().unwrap_or_else(|| panic!("accepted: {modules:?}"));
    let [error] = &errors[..] else { panic!("{modules:?}: {errors:#?}") };
    let text = format!("{}; {}", error.message, error.help.as_deref().unwrap_or(""));
    assert!(text.contains(expected), "{modules:?}: {text}");
}
