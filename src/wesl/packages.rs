//! A set of packages, and the names by which they refer to one another.

use super::cache::ModuleCache;
use super::{ModuleSource, Resolver};
use crate::Error;
use std::collections::BTreeMap;
use std::fmt::{self, Debug, Formatter};
use wgslc_frontend::link::PackageId;
use wgslc_frontend::syntax::wesl::is_path_segment;

/// The name of a package that was found from one of its files.
pub(super) const UNNAMED_PACKAGE: &str = "package";

/// WESL packages whose modules are each loaded and parsed once, when a permutation first reaches
/// them. Threads can share it.
#[derive(Default)]
pub struct Packages {
    entries: Vec<PackageEntry>,
    /// The names that every package can import from.
    names: BTreeMap<String, PackageId>,
    #[cfg(feature = "wesl-toml")]
    pub(super) disk_index: super::discovery::DiskIndex,
}

/// A resolver and its settings. Every [`Resolver`] converts to one with the defaults.
pub struct Package {
    pub(super) resolver: Box<dyn Resolver>,
    pub(super) has_strict_visibility: bool,
    pub(super) dependencies: BTreeMap<String, PackageReference>,
}

pub(super) enum PackageReference {
    /// Looked up at link time, so that packages can be added in any order.
    Name(String),
    #[cfg(feature = "wesl-toml")]
    Id(PackageId),
}

pub(super) struct PackageEntry {
    /// Unique in the set. It is importable only if it is also in `Packages::names`.
    pub name: String,
    pub package: Package,
    pub cache: ModuleCache,
}

impl Package {
    /// Creates a package that exports every declaration that is not marked `private`.
    pub fn new(resolver: impl Resolver + 'static) -> Self {
        let resolver = Box::new(resolver);
        Self { resolver, has_strict_visibility: false, dependencies: BTreeMap::new() }
    }

    /// Applies WESL's visibility rules in full, as a `wesl.toml` does: only `public` declarations
    /// are exported, and the root module must expose the resources and overrides that it uses.
    #[must_use]
    pub fn with_strict_visibility(self) -> Self {
        Self { has_strict_visibility: true, ..self }
    }

    /// Makes `alias` refer to the package `name` in this package's modules.
    #[must_use]
    pub fn with_dependency(mut self, alias: &str, name: &str) -> Self {
        self.dependencies.insert(alias.into(), PackageReference::Name(name.into()));
        self
    }
}

impl<R: Resolver + 'static> From<R> for Package {
    fn from(resolver: R) -> Self {
        Self::new(resolver)
    }
}

impl Packages {
    /// Creates an empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a package that every module can import from as `name`.
    ///
    /// # Errors
    /// If `name` is not an identifier, or is the name of another package.
    pub fn add_package(&mut self, name: &str, package: impl Into<Package>) -> Result<(), Error> {
        self.check_new_name(name)?;
        let id = self.push_package(name, package.into());
        self.bind_name(name, id);
        Ok(())
    }

    /// Sets the source of the module at `path`, such as `app::util`, for later calls of
    /// [`Packages::link`]. The module need not have existed. No other module is parsed again.
    ///
    /// # Errors
    /// If the first segment of `path` is not a package.
    pub fn replace_module(&self, path: &str, source: ModuleSource) -> Result<(), Error> {
        let (id, relative_path) = self.split_module_path(path)?;
        self.get_entry(id).cache.replace(relative_path, Some(source));
        Ok(())
    }

    /// Discards the source of the module at `path`, so that its resolver is called again.
    ///
    /// # Errors
    /// If the first segment of `path` is not a package.
    pub fn invalidate_module(&self, path: &str) -> Result<(), Error> {
        let (id, relative_path) = self.split_module_path(path)?;
        self.get_entry(id).cache.replace(relative_path, None);
        Ok(())
    }

    pub(super) fn check_new_name(&self, name: &str) -> Result<(), Error> {
        let reason = match name {
            _ if self.names.contains_key(name) => "another package has that name",
            _ if !is_path_segment(name) => "it is a keyword, or not an identifier",
            _ => return Ok(()),
        };
        Err(Error::from_load_message(format!("cannot name a package `{name}`: {reason}")))
    }

    /// Adds a package that is not importable by `name`.
    pub(super) fn push_package(&mut self, name: &str, package: Package) -> PackageId {
        let id = PackageId(self.entries.len());
        let name = match self.find_by_host_name(name) {
            Some(_) => disambiguate_name(name, id),
            None => name.into(),
        };
        self.entries.push(PackageEntry { name, package, cache: ModuleCache::default() });
        id
    }

    /// Makes `id` importable as `name`, which `check_new_name` has accepted.
    pub(super) fn bind_name(&mut self, name: &str, id: PackageId) {
        if let Some(other) = self.find_by_host_name(name) {
            self.get_entry_mut(other).name = disambiguate_name(name, other);
        }
        if !self.names.contains_key(&self.get_entry(id).name) {
            self.get_entry_mut(id).name = name.into();
        }
        self.names.insert(name.into(), id);
    }

    pub(super) fn get_entry(&self, id: PackageId) -> &PackageEntry {
        &self.entries[id.0]
    }

    pub(super) fn get_entry_mut(&mut self, id: PackageId) -> &mut PackageEntry {
        &mut self.entries[id.0]
    }

    /// A program has one unnamed package, so its output need not depend on how many the set has.
    pub(super) fn get_display_name(&self, id: PackageId) -> &str {
        let name = &self.get_entry(id).name;
        if name.split('#').next() == Some(UNNAMED_PACKAGE) { UNNAMED_PACKAGE } else { name }
    }

    /// Returns the package that `name` refers to in a module of `importer`.
    pub(super) fn find_dependency(&self, importer: PackageId, name: &str) -> Option<PackageId> {
        match self.get_entry(importer).package.dependencies.get(name) {
            #[cfg(feature = "wesl-toml")]
            Some(&PackageReference::Id(id)) => Some(id),
            Some(PackageReference::Name(target)) => {
                self.names.get(target).or(self.names.get(name)).copied()
            }
            None => self.names.get(name).copied(),
        }
    }

    /// Lists the names for which `find_dependency` succeeds.
    pub(super) fn list_dependencies(&self, importer: PackageId) -> Vec<String> {
        let names = self.get_entry(importer).package.dependencies.keys().chain(self.names.keys());
        names.filter(|name| self.find_dependency(importer, name).is_some()).cloned().collect()
    }

    fn find_by_host_name(&self, name: &str) -> Option<PackageId> {
        let find_entry = || self.entries.iter().position(|entry| entry.name == name);
        self.names.get(name).copied().or_else(|| Some(PackageId(find_entry()?)))
    }

    /// Splits an absolute module path into its package and the path within that package.
    pub(super) fn split_module_path<'p>(
        &self,
        path: &'p str,
    ) -> Result<(PackageId, &'p str), Error> {
        let (name, relative_path) = path.split_once("::").unwrap_or((path, ""));
        let id = self.find_by_host_name(name).ok_or_else(|| {
            Error::from_load_message(format!("module path `{path}` names no package `{name}`"))
        })?;
        Ok((id, relative_path))
    }

    /// The inverse of `split_module_path`.
    pub(super) fn join_module_path(&self, id: PackageId, relative_path: &str) -> String {
        let separator = if relative_path.is_empty() { "" } else { "::" };
        [&self.get_entry(id).name, separator, relative_path].concat()
    }
}

/// No identifier contains `#`.
fn disambiguate_name(name: &str, id: PackageId) -> String {
    format!("{name}#{}", id.0)
}

impl Debug for Packages {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packages").field("names", &self.names.keys()).finish_non_exhaustive()
    }
}

impl Debug for Package {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Package");
        fields.field("has_strict_visibility", &self.has_strict_visibility).finish_non_exhaustive()
    }
}
