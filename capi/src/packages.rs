//! WESL: the packages object, `wgslc_link` and dependency lists.

use std::ffi::{CString, c_char};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use wgslc::wesl::{Dependency, MemoryResolver, ModuleSource, Package, Packages};

use crate::extensible::{Extensible, read_extensible};
use crate::ffi::{
    Failure, Result, StringCache, check_non_null, create_object, free_object, read_object,
    read_reference, read_slice, read_string, run_operation, to_c_string,
};
use crate::{WgslcDiagnostics, WgslcFeatures, WgslcFile, WgslcModule, WgslcResolver, WgslcStatus};

/// WESL packages whose modules are each loaded and parsed once. Threads can share it.
#[derive(Default)]
pub struct WgslcPackages {
    packages: RwLock<Packages>,
    /// Owns the results of `wgslc_packages_add_file`.
    module_paths: StringCache,
}

/// A module that a link requested.
#[repr(C)]
pub struct WgslcDependency {
    /// The module path, such as "app::util".
    pub module: *const c_char,
    /// The file that it was read from, or null.
    pub path: *const c_char,
    /// False if the resolver has no such module.
    pub exists: bool,
}

/// An array of dependencies. The root module is the first.
#[repr(C)]
pub struct WgslcDependencyList {
    /// The first element.
    pub items: *const WgslcDependency,
    /// The length of `items`.
    pub count: usize,
}

/// Another name for a package, in the modules of one package.
#[repr(C)]
pub struct WgslcPackageAlias {
    /// The name in `import` statements.
    pub alias: *const c_char,
    /// The name under which the package is added.
    pub name: *const c_char,
}

/// A package whose sources the host supplies.
#[repr(C)]
pub struct WgslcPackage {
    /// If null, the package has only the modules that `wgslc_packages_replace_module` sets.
    pub resolver: *const WgslcResolver,
    /// Renamed dependencies.
    pub dependencies: *const WgslcPackageAlias,
    /// The length of `dependencies`.
    pub dependency_count: usize,
    /// Export only the declarations that are marked `public`, as a `wesl.toml` does.
    pub strict_visibility: bool,
}

#[derive(Default)]
pub(crate) struct Dependencies {
    list: Vec<WgslcDependency>,
    /// Owns the strings that `list` points to.
    strings: Vec<CString>,
}

impl Dependencies {
    pub(crate) fn new(dependencies: &[Dependency]) -> Self {
        let mut result = Self::default();
        for Dependency { module, path, exists, .. } in dependencies {
            let module = result.push_string(module);
            let path = path.as_ref().map(|path| result.push_string(&path.to_string_lossy()));
            let path = path.unwrap_or(std::ptr::null());
            result.list.push(WgslcDependency { module, path, exists: *exists });
        }
        result
    }

    fn push_string(&mut self, text: &str) -> *const c_char {
        self.strings.push(to_c_string(text));
        self.strings[self.strings.len() - 1].as_ptr()
    }

    fn to_list(&self) -> WgslcDependencyList {
        WgslcDependencyList { items: self.list.as_ptr(), count: self.list.len() }
    }
}

/// Creates an empty set of packages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_new(packages: *mut *mut WgslcPackages) -> WgslcStatus {
    unsafe {
        create_object(("packages", packages), std::ptr::null_mut(), || {
            Ok((WgslcPackages::default(), WgslcDiagnostics::new(&[], &[])))
        })
    }
}

/// Adds a package that every module can import from as `name`. It copies `package` and its resolver.
///
/// In this call and the following, `diagnostics` is as for `wgslc_parse`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_add_package_sized(
    packages: *mut WgslcPackages,
    name: *const c_char,
    package: *const WgslcPackage,
    package_size: usize,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        run_operation(diagnostics, || {
            let package = read_extensible("package", package, package_size)?.to_package()?;
            Ok(lock_for_writing(packages)?.add_package(read_string("name", name)?, package)?)
        })
    }
}

/// Adds the package at `path` on disk, as `--package NAME=PATH` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_add_path(
    packages: *mut WgslcPackages,
    name: *const c_char,
    path: *const c_char,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        run_operation(diagnostics, || {
            let (name, path) = (read_string("name", name)?, read_string("path", path)?);
            Ok(lock_for_writing(packages)?.add_path(name, path)?)
        })
    }
}

/// Adds the package that contains the file at `path`, unless it is already in the set.
///
/// `*module_path` receives the file's module path, which is valid until `packages` is freed. The
/// package is that of a `wesl.toml` in a parent directory, or else the file's directory. Only
/// `wgslc_link_source` accepts the module path of a file that no import could name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_add_file(
    packages: *mut WgslcPackages,
    path: *const c_char,
    module_path: *mut *const c_char,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        run_operation(diagnostics, || {
            check_non_null("module_path", module_path)?;
            let added = lock_for_writing(packages)?.add_file(read_string("path", path)?)?;
            module_path.write(read_reference("packages", packages)?.module_paths.intern(&added));
            Ok(())
        })
    }
}

/// Sets the source of the module at `path`, such as "app::util", to a copy of `file`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_replace_module(
    packages: *mut WgslcPackages,
    path: *const c_char,
    file: *const WgslcFile,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        run_operation(diagnostics, || {
            let source = read_reference("file", file)?.to_module_source()?;
            Ok(lock_for_reading(packages)?.replace_module(read_string("path", path)?, source)?)
        })
    }
}

/// Discards the source of the module at `path`, so that the next link loads it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_invalidate_module(
    packages: *mut WgslcPackages,
    path: *const c_char,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        run_operation(diagnostics, || {
            Ok(lock_for_reading(packages)?.invalidate_module(read_string("path", path)?)?)
        })
    }
}

/// Validates the permutation of the module at `root` in which exactly `flags` are true.
///
/// `features`, `module` and `diagnostics` are as for `wgslc_parse`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_link_sized(
    packages: *const WgslcPackages,
    root: *const c_char,
    flags: *const *const c_char,
    flag_count: usize,
    features: *const WgslcFeatures,
    features_size: usize,
    module: *mut *mut WgslcModule,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        create_object(("module", module), diagnostics, || {
            let flags = read_slice("flags", flags, flag_count)?;
            link_module(packages, root, None, flags, &WgslcFeatures::read(features, features_size)?)
        })
    }
}

/// Like `wgslc_link`, with a copy of `source` as the module at `root` for this call only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_link_source_sized(
    packages: *const WgslcPackages,
    root: *const c_char,
    source: *const WgslcFile,
    flags: *const *const c_char,
    flag_count: usize,
    features: *const WgslcFeatures,
    features_size: usize,
    module: *mut *mut WgslcModule,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        create_object(("module", module), diagnostics, || {
            let source = Some(read_reference("source", source)?.to_module_source()?);
            let flags = read_slice("flags", flags, flag_count)?;
            link_module(
                packages,
                root,
                source,
                flags,
                &WgslcFeatures::read(features, features_size)?,
            )
        })
    }
}

unsafe fn link_module(
    packages: *const WgslcPackages,
    root: *const c_char,
    source: Option<ModuleSource>,
    flags: &[*const c_char],
    features: &wgslc::Features,
) -> Result<(WgslcModule, Box<WgslcDiagnostics>)> {
    let flags = flags.iter().map(|&flag| unsafe { read_string("flags[]", flag) });
    let flags = flags.collect::<Result<Vec<_>>>()?;
    let (root, packages) = unsafe { (read_string("root", root)?, lock_for_reading(packages)?) };
    let module = match source {
        Some(source) => packages.link_source(root, source, &flags, features)?,
        None => packages.link(root, &flags, features)?,
    };
    let mut warnings = WgslcDiagnostics::new(module.warnings(), &module.files());
    warnings.dependencies = Dependencies::new(module.dependencies());
    Ok((WgslcModule::new(module), warnings))
}

/// Returns the modules that `module` was linked from. The list is empty for WGSL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_module_dependencies(
    module: *const WgslcModule,
    list: *mut WgslcDependencyList,
) -> WgslcStatus {
    unsafe {
        read_object(module, list, |object| {
            object
                .dependencies
                .get_or_init(|| Dependencies::new(object.module.dependencies()))
                .to_list()
        })
    }
}

/// Returns the modules that `wgslc_link` requested, whether or not it succeeded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_diagnostics_dependencies(
    diagnostics: *const WgslcDiagnostics,
    list: *mut WgslcDependencyList,
) -> WgslcStatus {
    unsafe { read_object(diagnostics, list, |object| object.dependencies.to_list()) }
}

/// Frees packages, or does nothing if the pointer is null. Modules linked from them remain valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_packages_free(packages: *mut WgslcPackages) {
    unsafe { free_object(packages) }
}

unsafe fn lock_for_reading<'a>(
    packages: *const WgslcPackages,
) -> Result<RwLockReadGuard<'a, Packages>> {
    let lock = unsafe { &read_reference("packages", packages)?.packages };
    Ok(lock.read().unwrap_or_else(PoisonError::into_inner))
}

unsafe fn lock_for_writing<'a>(
    packages: *const WgslcPackages,
) -> Result<RwLockWriteGuard<'a, Packages>> {
    let lock = unsafe { &read_reference("packages", packages)?.packages };
    Ok(lock.write().unwrap_or_else(PoisonError::into_inner))
}

// SAFETY: each member is an integer, a `bool` or a raw pointer, or a structure of those.
unsafe impl Extensible for WgslcPackage {
    const MIN_SIZE: usize = std::mem::offset_of!(Self, dependencies);
}

impl WgslcPackage {
    unsafe fn to_package(&self) -> Result<Package> {
        let mut package = match unsafe { self.resolver.as_ref() } {
            Some(WgslcResolver { load_module: None, .. }) => {
                return Err(Failure::invalid_argument(
                    "`WgslcResolver.load_module` is null".into(),
                ));
            }
            Some(&resolver) => Package::new(resolver),
            None => Package::new(MemoryResolver::default()),
        };
        let (name, count) = ("WgslcPackage.dependencies", self.dependency_count);
        for entry in unsafe { read_slice(name, self.dependencies, count)? } {
            let alias = unsafe { read_string("WgslcPackageAlias.alias", entry.alias)? };
            let name = unsafe { read_string("WgslcPackageAlias.name", entry.name)? };
            package = package.with_dependency(alias, name);
        }
        Ok(if self.strict_visibility { package.with_strict_visibility() } else { package })
    }
}
