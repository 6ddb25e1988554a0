//! The flags for WESL, and the packages that all inputs share.

use crate::failure::Failure;
use crate::format::has_extension;
use crate::input::Input;
use crate::values;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use wgslc::wesl::{ModuleSource, Packages};
use wgslc::{Features, Module, SourceFile};

#[derive(clap::Args)]
pub struct WeslArgs {
    /// A WESL package: a directory, or one module file; repeatable
    #[arg(long = "package", value_name = "NAME=PATH", value_parser = values::parse_package)]
    packages: Vec<(String, PathBuf)>,

    /// Set a flag for WESL's @if, as FLAG or FLAG=false; repeatable
    #[arg(short = 'D', long = "define", value_name = "FLAG", value_parser = values::parse_flag)]
    flags: Vec<(String, bool)>,
}

impl WeslArgs {
    /// Any other input is WGSL, and gets WGSL's validation results.
    pub fn is_wesl(&self, input: Input) -> bool {
        !self.packages.is_empty() || !self.flags.is_empty() || has_wesl_extension(input)
    }
}

pub fn has_wesl_extension(input: Input) -> bool {
    matches!(input, Input::File(path) if has_extension(path, ".wesl"))
}

pub struct Linker<'a> {
    packages: Packages,
    /// The flags that are true.
    flags: Vec<&'a str>,
}

impl<'a> Linker<'a> {
    pub fn new(args: &'a WeslArgs) -> Result<Self, Failure> {
        // As with other flags, the last occurrence of a name takes precedence.
        let paths: BTreeMap<_, _> = args.packages.iter().map(|(name, path)| (name, path)).collect();
        let flags: BTreeMap<_, _> =
            args.flags.iter().map(|(name, value)| (&**name, *value)).collect();
        let mut packages = Packages::new();
        for (name, path) in paths {
            packages.add_path(name, path)?;
        }
        let flags = flags.into_iter().filter_map(|(name, value)| value.then_some(name)).collect();
        Ok(Self { packages, flags })
    }

    /// Returns the module path of `input`, or `None` if it is missing, which its job reports.
    pub fn add_input(&mut self, input: Input) -> Result<Option<String>, Failure> {
        let path = match input {
            Input::Stdin => Path::new("<stdin>"),
            Input::File(path) => path,
        };
        match self.packages.add_file(path) {
            Err(_) if input.get_metadata().is_err() && input != Input::Stdin => Ok(None),
            result => Ok(Some(result?)),
        }
    }

    pub fn manifest_paths(&self) -> &[PathBuf] {
        self.packages.manifest_paths()
    }

    pub fn link(
        &self,
        module_path: &str,
        file: SourceFile,
        features: &Features,
    ) -> Result<Module, wgslc::Error> {
        let source = ModuleSource::new(file.name, file.text);
        self.packages.link_source(module_path, source, &self.flags, features)
    }
}
