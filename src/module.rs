//! The two compilation steps: shader module creation and pipeline creation.

use crate::catch_panic;
use crate::diagnostics::locate_diagnostics;
use crate::reflection::{PipelineReflection, Reflection};
use crate::source::{OwnedSource, Source, SourceFile};
use crate::wesl::LinkResult;
use crate::{Diagnostic, Error, ErrorKind, Features, Options, phases};
use std::fmt::{self, Debug, Formatter};
use std::sync::{Arc, OnceLock};
use wgslc_ir as ir;

/// Compiles `source` in one call, with every extension of `options.dialect` allowed.
///
/// # Errors
/// If the shader is invalid, or pipeline creation fails with `options`.
pub fn compile(source: &str, options: &Options) -> Result<Output, Error> {
    let features = Features::ALL.with_dialect(options.dialect);
    let (checked, warnings) = phases::check_module(source.into(), features)?;
    catch_panic(|| compile_pipeline(source.into(), checked, warnings, options))
}

/// A validated shader, as from `createShaderModule`. It is immutable, so threads can share it.
pub struct Module {
    /// Retained to locate pipeline-creation errors.
    pub(crate) source: OwnedSource,
    pub(crate) checked: Arc<ir::Module>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// `None` for WGSL.
    pub(crate) link_result: Option<Box<LinkResult>>,
    reflection: OnceLock<Reflection>,
}

/// A compiled pipeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The SPIR-V module. The same source and options give the same words on every run.
    pub words: Vec<u32>,
    /// The pipeline's interface, which is computed on first access.
    pub reflection: PipelineReflection,
    /// The shader's warnings, in source order, and then those of pipeline creation.
    pub warnings: Vec<Diagnostic>,
}

impl Module {
    /// Validates `source` as standard WGSL, with every extension allowed.
    ///
    /// # Errors
    /// If the shader is invalid.
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::parse_with(source, &Features::ALL)
    }

    /// Validates `source` in the dialect of `features`, for a device that supports only them.
    ///
    /// # Errors
    /// If the shader is invalid, or uses another feature.
    pub fn parse_with(source: &str, features: &Features) -> Result<Self, Error> {
        let (checked, warnings) = phases::check_module(source.into(), *features)?;
        // The names of a checked module hold a copy of its source.
        Ok(Self::from_checked(Arc::clone(checked.names.source()).into(), checked, warnings))
    }

    /// Validates the concatenation of `files` as one shader.
    ///
    /// Each file may start with directives, which apply to the whole shader, and must close its own
    /// comments and declarations. Diagnostics and debug information refer to the individual files.
    ///
    /// ```
    /// use wgslc::{Features, Module, SourceFile};
    ///
    /// let common = SourceFile { name: "common.wgsl", text: "const WIDTH = 64;" };
    /// let text = "enable f16; @compute @workgroup_size(WIDTH) fn main() {}";
    /// let module = Module::parse_files(&[common, SourceFile { name: "a.wgsl", text }], &Features::ALL)?;
    /// assert_eq!(module.reflection().entry_points[0].workgroup_size, Some([64, 1, 1]));
    /// # Ok::<(), wgslc::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Module::parse_with`].
    pub fn parse_files(files: &[SourceFile], features: &Features) -> Result<Self, Error> {
        let (text, source) = OwnedSource::join_files(files);
        let (checked, warnings) =
            phases::check_module(source.as_source_with_text(&text), *features)?;
        let source = source.with_text(Arc::clone(checked.names.source()));
        Ok(Self::from_checked(source, checked, warnings))
    }

    pub(crate) fn from_checked(
        source: OwnedSource,
        checked: Arc<ir::Module>,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        Self { source, checked, warnings, link_result: None, reflection: OnceLock::new() }
    }

    /// The interface of every entry point, without the values that depend on pipeline options.
    pub fn reflection(&self) -> &Reflection {
        self.reflection.get_or_init(|| Reflection::from_module(&self.checked))
    }

    /// The source files, which diagnostic locations refer to.
    pub fn files(&self) -> Vec<SourceFile<'_>> {
        let source = self.source.as_source();
        (0..source.file_count()).map(|index| source.get_file(index)).collect()
    }

    /// The shader's warnings, in source order.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Compiles a pipeline.
    ///
    /// # Errors
    /// If `options`, including its override values, causes a pipeline-creation error.
    pub fn compile(&self, options: &Options) -> Result<Output, Error> {
        let (checked, warnings) = (Arc::clone(&self.checked), self.warnings.clone());
        catch_panic(|| compile_pipeline(self.source.as_source(), checked, warnings, options))
    }
}

impl Debug for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

fn compile_pipeline(
    source: Source,
    checked: Arc<ir::Module>,
    mut warnings: Vec<Diagnostic>,
    options: &Options,
) -> Result<Output, Error> {
    let mut lowered = phases::lower_module(source, &checked, options)?;
    let mut spirv = match phases::emit_module(source, &checked, &lowered, options) {
        // Inlining and phis can exceed SPIR-V's limits on instruction length, variables and ids.
        // Only the back end counts those exactly, so retry unoptimized if it fails.
        Err(error) if options.optimize && error.kind() == ErrorKind::PipelineCreation => {
            drop(lowered);
            let options = Options { optimize: false, ..options.clone() };
            return compile_pipeline(source, checked, warnings, &options);
        }
        result => result?,
    };
    let words = std::mem::take(&mut spirv.words);
    warnings.extend(locate_diagnostics(source, std::mem::take(&mut lowered.warnings)));
    let reflection = PipelineReflection::new(checked, options, lowered, spirv);
    Ok(Output { words, reflection, warnings })
}
