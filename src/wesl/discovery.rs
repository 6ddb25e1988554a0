//! Adds packages from disk, with their `wesl.toml` and its path dependencies.

use super::directory::{EXTENSIONS, create_load_error, or_current_directory, read_module};
use super::manifest::{self, DependencySource, FileFilter, Manifest, read_manifest};
use super::packages::{PackageReference, UNNAMED_PACKAGE};
use super::resolver::ROOT_MODULE_STEM;
use super::{DirectoryResolver, LoadError, ModuleSource, Package, Packages, Resolver};
use crate::Error;
use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use wgslc_frontend::link::PackageId;

// WESL: `root` field
const DEFAULT_ROOT: &str = "shaders";

/// The packages that came from disk. Keys are canonical paths.
#[derive(Default)]
pub(super) struct DiskIndex {
    /// The packages that the host added, and every package that has a manifest, by root.
    roots: HashMap<PathBuf, PackageId>,
    /// The packages that are only the directory of an input. They own no subdirectory's inputs.
    implicit_roots: HashMap<PathBuf, PackageId>,
    /// By the directory of the manifest.
    manifest_packages: HashMap<PathBuf, PackageId>,
    manifest_paths: Vec<PathBuf>,
}

/// The dependencies of a new package, which are relative to `directory`.
struct PendingDependencies {
    importer: PackageId,
    directory: PathBuf,
    dependencies: Vec<(String, DependencySource)>,
}

impl Packages {
    /// Adds the package at `path` as `name`, as `--package NAME=PATH` does.
    ///
    /// `path` is a directory that has a `wesl.toml`, a package root directory, or one module file.
    ///
    /// # Errors
    /// As for [`Packages::add_package`], and if `path` or a `wesl.toml` is unreadable or invalid.
    pub fn add_path(&mut self, name: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        self.check_new_name(name)?;
        let path = path.as_ref();
        let id = if path.ends_with(manifest::FILE_NAME) {
            self.add_manifest_graph(name, &ascend(path))?
        } else if has_manifest(path) {
            self.add_manifest_graph(name, path)?
        } else {
            self.add_root(name, path)?
        };
        self.bind_name(name, id);
        Ok(())
    }

    /// Returns the module path of `file`, and adds its package if that is not in the set.
    ///
    /// The package is the innermost one that contains `file`: one from [`Packages::add_path`], or
    /// that of a `wesl.toml` in a parent directory. With neither, it is the directory of `file`.
    /// Only [`Packages::link_source`] accepts the path of a file that no import could name.
    ///
    /// # Errors
    /// If the directory of `file` or a `wesl.toml` is unreadable or invalid.
    pub fn add_file(&mut self, file: impl AsRef<Path>) -> Result<String, Error> {
        let file = file.as_ref();
        let directory = file.parent().unwrap_or(file);
        let canonical_directory = canonicalize(directory)?;
        let canonical_file = canonical_directory.join(file.file_name().unwrap_or_default());
        if let Some(&id) = self.disk_index.roots.get(&canonical_file) {
            return Ok(self.join_module_path(id, ""));
        }
        let mut owner = None;
        let mut ancestor = directory.to_owned();
        for canonical_ancestor in canonical_directory.ancestors() {
            if self.disk_index.roots.contains_key(canonical_ancestor) {
                break;
            }
            if has_manifest(canonical_ancestor) {
                owner = Some(self.add_manifest_graph(UNNAMED_PACKAGE, &ancestor)?);
                break;
            }
            ancestor = ascend(&ancestor);
        }
        let roots = &self.disk_index.roots;
        let container = canonical_file.ancestors().find_map(|root| Some((root, *roots.get(root)?)));
        let container = container.filter(|&(_, id)| owner.is_none_or(|owner| owner == id));
        let (id, relative_path) = match (container, owner) {
            (Some((root, id)), _) => (id, derive_module_path(root, &canonical_file)),
            // The file is outside `root`, so it gets a top-level name that no import can spell.
            (None, Some(id)) => (id, get_file_name(file) + "."),
            (None, None) => {
                let id = self.add_implicit_root(directory, &canonical_directory)?;
                (id, derive_module_path(&canonical_directory, &canonical_file))
            }
        };
        Ok(self.join_module_path(id, &relative_path))
    }

    /// The `wesl.toml` files that have been read.
    pub fn manifest_paths(&self) -> &[PathBuf] {
        &self.disk_index.manifest_paths
    }

    /// Adds a directory that has no manifest of its own, or a module file.
    fn add_root(&mut self, name: &str, path: &Path) -> Result<PackageId, Error> {
        let canonical_root = canonicalize(path)?;
        // The directory may be the `root` of a manifest in a parent directory.
        if let Some(depth) = canonical_root.ancestors().skip(1).position(has_manifest) {
            let directory = (0..=depth).fold(path.to_owned(), |directory, _| ascend(&directory));
            let manifest = read_manifest(&directory.join(manifest::FILE_NAME))?;
            let root = join_relative(&directory, &select_root(&directory, &manifest));
            if canonicalize(&root).is_ok_and(|root| root == canonical_root) {
                return self.add_manifest_graph(name, &directory);
            }
        }
        if let Some(&id) = self.disk_index.roots.get(&canonical_root) {
            return Ok(id);
        }
        let id = self.push_package(name, create_resolver(path)?.into());
        self.disk_index.roots.insert(canonical_root, id);
        Ok(id)
    }

    fn add_implicit_root(
        &mut self,
        path: &Path,
        canonical_path: &Path,
    ) -> Result<PackageId, Error> {
        if let Some(&id) = self.disk_index.implicit_roots.get(canonical_path) {
            return Ok(id);
        }
        let id = self.push_package(UNNAMED_PACKAGE, create_resolver(path)?.into());
        self.disk_index.implicit_roots.insert(canonical_path.into(), id);
        Ok(id)
    }

    /// Adds the package of the manifest in `directory`, and its transitive path dependencies.
    fn add_manifest_graph(&mut self, name: &str, directory: &Path) -> Result<PackageId, Error> {
        let mut worklist = Vec::new();
        let id = self.add_manifest(name, directory, &mut worklist)?;
        while let Some(PendingDependencies { importer, directory, dependencies }) = worklist.pop() {
            for (alias, source) in dependencies {
                let reference = match source {
                    DependencySource::Package(name) => PackageReference::Name(name),
                    DependencySource::Path(path) => {
                        let path = join_relative(&directory, &path);
                        PackageReference::Id(match has_manifest(&path) {
                            true => self.add_manifest(&alias, &path, &mut worklist)?,
                            false => {
                                return Err(report_missing_manifest(&directory, &alias, &path));
                            }
                        })
                    }
                };
                self.get_entry_mut(importer).package.dependencies.insert(alias, reference);
            }
        }
        Ok(id)
    }

    fn add_manifest(
        &mut self,
        name: &str,
        directory: &Path,
        worklist: &mut Vec<PendingDependencies>,
    ) -> Result<PackageId, Error> {
        let canonical_directory = canonicalize(directory)?;
        if let Some(&id) = self.disk_index.manifest_packages.get(&canonical_directory) {
            return Ok(id);
        }
        let manifest_path = directory.join(manifest::FILE_NAME);
        let manifest = read_manifest(&manifest_path)?;
        let relative_root = select_root(directory, &manifest);
        let root = join_relative(directory, &relative_root);
        let canonical_root = canonicalize(&root).map_err(|mut error| {
            error.message += &format!("; it is the `root` of `{}`", manifest_path.display());
            error
        })?;
        let Manifest { filter, dependencies, .. } = manifest;
        let resolver = ManifestResolver {
            files: create_resolver(&root)?,
            root,
            relative_root,
            filter,
            manifest_path: manifest_path.clone(),
        };
        let id = self.push_package(name, Package::new(resolver).with_strict_visibility());
        self.disk_index.roots.insert(canonical_root, id);
        self.disk_index.manifest_packages.insert(canonical_directory, id);
        self.disk_index.manifest_paths.push(manifest_path);
        worklist.push(PendingDependencies {
            importer: id,
            directory: directory.into(),
            dependencies,
        });
        Ok(id)
    }
}

/// Restricts a directory to the files that its manifest includes.
struct ManifestResolver {
    files: DirectoryResolver,
    root: PathBuf,
    /// `root`, relative to the manifest.
    relative_root: PathBuf,
    filter: FileFilter,
    manifest_path: PathBuf,
}

impl Resolver for ManifestResolver {
    fn load_module(&self, path: &str) -> Result<Option<ModuleSource>, LoadError> {
        let Some(file) = self.files.find_file(path)? else { return Ok(None) };
        let relative_file = file.strip_prefix(&self.root).unwrap_or(&file);
        let mut subdirectories = file.ancestors().skip(1).take_while(|&parent| parent != self.root);
        let membership = match subdirectories.any(has_manifest) {
            true => Err("it belongs to a nested `wesl.toml`"),
            false => self.filter.check_file(&self.relative_root.join(relative_file)),
        };
        if let Err(reason) = membership {
            let (name, manifest) = (file.display(), self.manifest_path.display());
            let message = format!("`{name}` is not in the package of `{manifest}`: {reason}");
            return Err(LoadError { is_shader_error: true, ..LoadError::new(message) });
        }
        read_module(file).map(Some)
    }

    fn list_children(&self, parent: &str) -> Vec<String> {
        self.files.list_children(parent)
    }
}

fn report_missing_manifest(directory: &Path, alias: &str, dependency_path: &Path) -> Error {
    Error::from_load_message(format!(
        "dependency `{alias}` of `{}` has no `{}`",
        directory.join(manifest::FILE_NAME).display(),
        dependency_path.join(manifest::FILE_NAME).display()
    ))
}

fn has_manifest(directory: &Path) -> bool {
    directory.join(manifest::FILE_NAME).is_file()
}

/// Without `root` and without the default directory, the modules are beside the manifest.
fn select_root(directory: &Path, manifest: &Manifest) -> PathBuf {
    let find_default = || directory.join(DEFAULT_ROOT).is_dir().then(|| DEFAULT_ROOT.into());
    manifest.root.clone().or_else(find_default).unwrap_or_default()
}

fn create_resolver(path: &Path) -> Result<DirectoryResolver, LoadError> {
    DirectoryResolver::new(path).map_err(|error| create_load_error(path.into(), error))
}

fn canonicalize(path: &Path) -> Result<PathBuf, LoadError> {
    let path = or_current_directory(path);
    fs::canonicalize(path).map_err(|error| create_load_error(path.into(), error))
}

/// Returns the physical parent of `path`. It stays relative, so that outputs are reproducible.
fn ascend(path: &Path) -> PathBuf {
    match (path.components().next_back(), path.parent()) {
        (Some(Component::Normal(_)), Some(parent)) if !path.is_symlink() => parent.into(),
        _ => path.join(".."),
    }
}

fn join_relative(directory: &Path, relative_path: &Path) -> PathBuf {
    relative_path.components().fold(directory.into(), |joined, component| match component {
        Component::ParentDir => ascend(&joined),
        _ => joined.join(component),
    })
}

fn get_file_name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The inverse of `DirectoryResolver::find_file`. A file that no path maps to keeps its extension.
fn derive_module_path(root: &Path, file: &Path) -> String {
    let [preferred, fallback] = EXTENSIONS;
    let is_importable = file.extension().is_some_and(|extension| {
        extension == preferred || extension == fallback && !file.with_extension(preferred).is_file()
    });
    let relative_file = file.strip_prefix(root).unwrap_or(file);
    let path = if is_importable { relative_file.with_extension("") } else { relative_file.into() };
    let segments: Vec<_> = path.iter().map(|segment| segment.to_string_lossy()).collect();
    if segments == [ROOT_MODULE_STEM] { String::new() } else { segments.join("::") }
}
