//! Compiles one input and writes its outputs.

use crate::args::Args;
use crate::array;
use crate::destination::Destination;
use crate::failure::{Failure, Status};
use crate::format::{self, Format};
use crate::input::{Input, Source};
use crate::output::{self, Contents};
use crate::plan::Plan;
use crate::report::Report;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use wgslc::{Diagnostic, Features, Module, Options, Severity, SourceFile, catch_panic};
use wgslc_ir::limits::MAX_SOURCE_BYTES;

pub struct Job<'a> {
    pub input: Input<'a>,
    /// The index of `input` among the includes if it is also one, as happens with `*.wgsl`.
    pub include_index: Option<usize>,
    pub outputs: Vec<Output>,
    /// `None` for WGSL.
    pub module_path: Option<String>,
    /// The files that were read, once the input is known to be valid. Set only for `--depfile`.
    pub prerequisites: OnceLock<Vec<PathBuf>>,
}

pub struct Output {
    pub format: Format,
    pub destination: Destination,
}

/// The state that all jobs share.
pub struct JobContext<'a> {
    args: &'a Args,
    pub plan: &'a Plan<'a>,
    includes: Vec<Source>,
    features: Features,
    options: Options,
}

impl<'a> JobContext<'a> {
    pub fn new(args: &'a Args, plan: &'a Plan<'a>) -> Result<Self, Failure> {
        let (mut includes, mut remaining_bytes) = (Vec::new(), MAX_SOURCE_BYTES);
        for include in &plan.includes {
            let source = include.read_source(remaining_bytes)?;
            remaining_bytes -= source.as_file().text.len();
            includes.push(source);
        }
        let (features, options) = (args.options.to_features(), args.options.to_options());
        Ok(Self { args, plan, includes, features, options })
    }
}

impl<'a> Job<'a> {
    pub fn new(input: Input<'a>, include_index: Option<usize>) -> Self {
        let prerequisites = OnceLock::new();
        Self { input, include_index, outputs: Vec::new(), module_path: None, prerequisites }
    }

    /// Lists the outputs that are regular files.
    pub fn list_targets(&self) -> Vec<&Path> {
        let destinations = self.outputs.iter().map(|output| &output.destination);
        destinations
            .filter_map(|destination| destination.as_file().and(destination.path()))
            .collect()
    }

    /// Prints nothing: all diagnostics are in the returned report.
    pub fn run(&self, context: &JobContext) -> Report {
        let report = catch_panic(|| {
            Ok(self.process_source(&self.input.read_source(MAX_SOURCE_BYTES)?, context))
        });
        report.unwrap_or_else(|failure| context.args.messages.format_failure(&failure))
    }

    fn process_source(&self, source: &Source, context: &JobContext) -> Report {
        let includes =
            (0..).zip(&context.includes).filter(|&(index, _)| Some(index) != self.include_index);
        let files: Vec<_> =
            includes.map(|(_, include)| include).chain([source]).map(Source::as_file).collect();
        let mut diagnostics = Vec::new();
        let parsed = self.parse_module(&files, context);
        let result = match &parsed {
            Ok(module) => catch_panic(|| self.compile_and_write(module, context, &mut diagnostics)),
            Err(error) => Err(error.clone().into()),
        };
        let status = result.err().map_or(Status::Success, |failure| {
            diagnostics.extend(failure.diagnostics);
            failure.status
        });
        let files = match self.module_path {
            Some(_) => parsed.as_ref().map_or_else(wgslc::Error::files, Module::files),
            None => files,
        };
        let input = source.as_file().name;
        for diagnostic in &mut diagnostics {
            add_command_line_context(diagnostic, context.args, &files, input);
        }
        let report = context.args.messages.format_report(status, &diagnostics, &files, Some(input));
        // The process exits after a single job, so freeing the module would only take time.
        if context.plan.jobs.len() == 1 {
            std::mem::forget(parsed);
        }
        report
    }

    /// The input is the last of `files`.
    pub fn parse_module(
        &self,
        files: &[SourceFile],
        context: &JobContext,
    ) -> Result<Module, wgslc::Error> {
        match context.plan.linker.as_ref().zip(self.module_path.as_ref()) {
            Some((linker, path)) => linker.link(path, files[files.len() - 1], &context.features),
            None => Module::parse_files(files, &context.features),
        }
    }

    fn compile_and_write(
        &self,
        module: &Module,
        context: &JobContext,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Failure> {
        context.check_imports(module.dependencies())?;
        let mut add_warnings = |added: &[Diagnostic]| {
            warnings.extend_from_slice(added);
            match added.iter().any(|warning| is_denied(warning, context.args)) {
                true => Err(Failure::new(Status::CompileError, [])),
                false => Ok(()),
            }
        };
        add_warnings(module.warnings())?;
        let mut pipeline = None;
        let mut outputs = Vec::new();
        for output in &self.outputs {
            outputs.push((
                &output.destination,
                self.format_output(output, module, &mut pipeline, context)?,
            ));
        }
        if let Some(pipeline) = &pipeline {
            add_warnings(&pipeline.warnings[module.warnings().len()..])?;
        }
        if context.plan.depfile.is_some() {
            self.record_prerequisites(module, context);
            // A batch writes it at the end. Otherwise it is written with the outputs, or none is.
            if context.plan.jobs.len() == 1 {
                outputs.extend(context.format_depfile()?);
            }
        }
        output::write_outputs(&outputs)
    }

    /// Compiles the pipeline on first use, and caches it in `pipeline`.
    fn format_output(
        &self,
        Output { format, destination }: &Output,
        module: &Module,
        pipeline: &mut Option<wgslc::Output>,
        context: &JobContext,
    ) -> Result<Contents, wgslc::Error> {
        let get_pipeline = move || match pipeline {
            Some(compiled) => Ok(&*compiled),
            empty => {
                module.compile(&context.options).map(|compiled| &*Option::insert(empty, compiled))
            }
        };
        let stem =
            destination.path().and_then(Path::file_stem).map_or(self.input.stem(), Path::new);
        let get_array_name =
            || context.args.array_name.clone().unwrap_or_else(|| array::derive_identifier(stem));
        let text = match format {
            Format::Spv => {
                let words = get_pipeline()?.words.iter();
                return Ok(Contents::Binary(words.flat_map(|word| word.to_le_bytes()).collect()));
            }
            Format::Spvasm => wgslc::disassemble(&get_pipeline()?.words)?,
            Format::C
                if destination.path().is_some_and(|path| format::has_extension(path, ".c")) =>
            {
                array::format_c_source(&get_array_name(), &get_pipeline()?.words)
            }
            Format::C => array::format_c_header(&get_array_name(), &get_pipeline()?.words),
            Format::Rust => array::format_rust_array(&get_array_name(), &get_pipeline()?.words),
            Format::CTypes => {
                let stem = stem.to_string_lossy();
                let name = stem.strip_suffix(".types").unwrap_or(&stem);
                module.host_types(&context.options)?.to_c(name)
            }
            Format::RustTypes => module.host_types(&context.options)?.to_rust(),
            Format::Json => format::format_reflection(&get_pipeline()?.reflection),
            Format::Wgsl => module.to_wgsl()?,
            Format::CheckedIr => module.checked_ir(),
            Format::LoweredIr => module.lowered_ir(&context.options)?,
        };
        Ok(Contents::Text(text.into_bytes()))
    }
}

fn is_denied(diagnostic: &Diagnostic, args: &Args) -> bool {
    args.messages.deny_warnings && diagnostic.severity == Severity::Warning
}

/// Adds notes and help that name flags and inputs.
fn add_command_line_context(
    diagnostic: &mut Diagnostic,
    args: &Args,
    files: &[SourceFile],
    input: &str,
) {
    if let Some(name) = &diagnostic.missing_override {
        diagnostic.help = Some(format!("add `--override {name}=VALUE`"));
    }
    if is_denied(diagnostic, args) {
        diagnostic.severity = Severity::Error;
        diagnostic.notes.push("`--deny-warnings` makes this warning an error".into());
    }
    if args.inputs.len() > 1
        && diagnostic.location.as_ref().is_none_or(|location| files[location.file].name != input)
    {
        diagnostic.notes.push(format!("while compiling `{input}`"));
    }
}
