//! The baseline: the `wesl` linker, and then naga on its output.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use wesl::error::{Error, ResolveError};
use wesl::mangler::EscapeMangler;
use wesl::pass::{self, CompilerDriver, Module, UsedItems};
use wesl::syntax::{
    GlobalDeclaration, GlobalDeclarationNode, Ident, ModulePath, PathOrigin, TranslationUnit,
};
use wesl::{Feature, Features, Resolver};

/// A directory whose entries are packages.
struct PackageDirectory(PathBuf);

impl Resolver for PackageDirectory {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let report = |reason: String| ResolveError::ModuleNotFound(path.clone(), reason);
        let PathOrigin::Package(package) = self.canonical_path(path).origin else {
            return Err(report("the path names no package".into()));
        };
        let mut file = self.0.join(package);
        file.extend(&path.components);
        let text = std::fs::read_to_string(file.with_extension("wesl"));
        text.map(Cow::Owned).map_err(|error| report(error.to_string()))
    }

    /// `wesl` names a dependency `importer/dependency`, and all importers share one copy here.
    fn canonical_path(&self, path: &ModulePath) -> ModulePath {
        let mut path = path.clone();
        if let PathOrigin::Package(name) = &mut path.origin
            && let Some((_, dependency)) = name.rsplit_once('/')
        {
            *name = dependency.into();
        }
        path
    }
}

/// Runs the passes of `wesl::compile`, without its optional validation and source map.
pub struct Linker {
    resolver: PackageDirectory,
    root: ModulePath,
    features: Features,
    /// `wesl::compile` parses every module on each call. Its driver trait allows this cache.
    parsed_modules: Option<HashMap<ModulePath, TranslationUnit>>,
}

impl Linker {
    /// `root` is a module path, such as `bevy_pbr::render::pbr`.
    pub fn new(directory: PathBuf, root: &str) -> Self {
        let mut segments = root.split("::").map(String::from);
        let origin = PathOrigin::Package(segments.next().unwrap_or_default());
        Self {
            resolver: PackageDirectory(directory),
            root: ModulePath::new(origin, segments.collect()),
            features: Features::default(),
            parsed_modules: None,
        }
    }

    /// Reads and parses each module only once.
    pub fn with_cache(self) -> Self {
        Self { parsed_modules: Some(HashMap::new()), ..self }
    }

    pub fn link_permutation(&mut self, flags: &[&str]) -> Result<String> {
        self.features = create_features(flags);
        Ok(self.compile().map_err(|error| anyhow!("{error}"))?.syntax.to_string())
    }

    /// Calls `wesl::compile` with its defaults, which include validation and a source map.
    pub fn link_with_defaults(&self, flags: &[&str]) -> Result<String> {
        let (features, visibility) = (create_features(flags), !IGNORE_VISIBILITY);
        let options = wesl::CompileOptions { features, visibility, ..Default::default() };
        let result = wesl::compile(&self.root, &options, &self.resolver);
        Ok(result.map_err(|error| anyhow!("{error}"))?.to_string())
    }

    fn parse_module(&mut self, path: &ModulePath) -> Result<TranslationUnit, Error> {
        let Some(cache) = &mut self.parsed_modules else {
            return pass::load_module(path, &self.resolver);
        };
        if !cache.contains_key(path) {
            cache.insert(path.clone(), pass::load_module(path, &self.resolver)?);
        }
        let mut module = cache[path].clone();
        copy_names(&mut module.global_declarations);
        Ok(module)
    }
}

fn create_features(flags: &[&str]) -> Features {
    let flags = flags.iter().map(|&flag| (flag.into(), Feature::Enable)).collect();
    Features { flags, ..Features::default() }
}

/// A cloned module shares its identifiers, which mangling would rename in the cache too.
fn copy_names(declarations: &mut [GlobalDeclarationNode]) {
    for declaration in declarations {
        let name = match declaration.node_mut() {
            GlobalDeclaration::Declaration(value) => &mut value.ident,
            GlobalDeclaration::TypeAlias(alias) => &mut alias.ident,
            GlobalDeclaration::Struct(structure) => &mut structure.ident,
            GlobalDeclaration::Function(function) => &mut function.ident,
            GlobalDeclaration::Compound(block) => {
                copy_names(&mut block.body);
                continue;
            }
            GlobalDeclaration::ConstAssert(_) | GlobalDeclaration::Void => continue,
        };
        *name = Ident::new(name.to_string());
    }
}

impl CompilerDriver for Linker {
    fn main_path(&self) -> &ModulePath {
        &self.root
    }

    fn canonical_path(&self, path: &ModulePath) -> ModulePath {
        self.resolver.canonical_path(path)
    }

    fn main_entry_points(&self, root: &TranslationUnit) -> Result<HashSet<Ident>, Error> {
        Ok(pass::main_entry_points(root))
    }

    fn module_usage_analysis(
        &self,
        module: &Module,
        used: &mut UsedItems,
        pending: &mut UsedItems,
    ) -> Result<(), Error> {
        Ok(pass::module_usage_analysis(module, used, pending, IGNORE_VISIBILITY)?)
    }

    fn usage_analysis(
        &self,
        module: &Module,
        name: &str,
        visibility: wesl::syntax::Visibility,
        used: &mut UsedItems,
        pending: &mut UsedItems,
    ) -> Result<(), Error> {
        pass::usage_analysis(module, name, visibility, used, pending, IGNORE_VISIBILITY)?;
        Ok(())
    }

    fn load_module(&mut self, path: &ModulePath) -> Result<TranslationUnit, Error> {
        let mut module = self.parse_module(path)?;
        pass::condcomp(&mut module, &self.features)?;
        pass::retarget_idents(&mut module);
        Ok(module)
    }

    fn link(&self, modules: &mut Vec<Module>, used: &UsedItems) -> Result<TranslationUnit, Error> {
        pass::retarget_modules(modules, used, &self.resolver);
        for module in modules.iter_mut().filter(|module| module.path != self.root) {
            pass::mangle(&mut module.syntax, &module.path, &EscapeMangler);
        }
        Ok(pass::link(modules, Some(used)))
    }
}

/// Bevy's modules import from other packages without `public`.
const IGNORE_VISIBILITY: bool = true;

/// Compiles every entry point of `wgsl`, with the run-time checks that wgslc emits by default.
pub fn compile_with_naga(wgsl: &str) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let overrides = Default::default();
    let (module, info) =
        naga::back::pipeline_constants::process_overrides(&module, &info, None, &overrides)?;
    let restrict = BoundsCheckPolicy::Restrict;
    let options = spv::Options {
        lang_version: (1, 3),
        bounds_check_policies: BoundsCheckPolicies {
            index: restrict,
            buffer: restrict,
            image_load: restrict,
            binding_array: restrict,
        },
        ..spv::Options::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?)
}
