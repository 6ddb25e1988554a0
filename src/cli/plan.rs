//! Assigns a destination to each output, and rejects conflicts before anything is written.

use crate::aliases::{AliasTable, Role};
use crate::args::Args;
use crate::destination::Destination;
use crate::failure::Failure;
use crate::format::Format;
use crate::input::Input;
use crate::job::{Job, Output};
use crate::wesl::{Linker, has_wesl_extension};
use std::path::{Path, PathBuf, is_separator};

pub struct Plan<'a> {
    /// Deduplicated.
    pub includes: Vec<Input<'a>>,
    pub jobs: Vec<Job<'a>>,
    pub depfile: Option<Destination>,
    pub aliases: AliasTable<'a>,
    /// `None` if no input is WESL.
    pub linker: Option<Linker<'a>>,
}

/// An output format to produce for every input.
struct OutputRequest<'a> {
    format: Format,
    path: &'a Path,
    is_directory: bool,
}

impl<'a> Plan<'a> {
    pub fn new(args: &'a Args) -> Result<Self, Failure> {
        let requests = collect_requests(args)?;
        let all_inputs = args.includes.iter().chain(&args.inputs).map(|path| Input::new(path));
        if all_inputs.filter(|&input| input == Input::Stdin).count() > 1 {
            return Err(Failure::from_usage_error("standard input can be read only once"));
        }

        let (mut aliases, mut includes, mut jobs) = (AliasTable::default(), Vec::new(), Vec::new());
        for input in args.includes.iter().map(|path| Input::new(path)) {
            if aliases.register_input(input, Role::Include(includes.len())).is_none() {
                includes.push(input);
            }
        }
        for input in args.inputs.iter().map(|path| Input::new(path)) {
            let include_index = match aliases.register_input(input, Role::Input) {
                Some(Role::Include(index)) => Some(index),
                Some(Role::Input | Role::Output { .. }) | None => None,
            };
            jobs.push(Job::new(input, include_index));
        }
        for job in &mut jobs {
            for request in &requests {
                let destination = Destination::new(&request.get_output_path(job.input))?;
                aliases.reserve_output(&destination, job.input, request.format == Format::Wgsl)?;
                job.outputs.push(Output { format: request.format, destination });
            }
        }
        let depfile = reserve_depfile(args, &jobs, &mut aliases)?;
        let linker = create_linker(args, &mut jobs)?;
        for OutputRequest { path, .. } in requests.iter().filter(|request| request.is_directory) {
            std::fs::create_dir_all(path).map_err(|error| {
                Failure::from_file_error("create the directory", path.display(), error)
            })?;
        }
        Ok(Self { includes, jobs, depfile, aliases, linker })
    }
}

fn reserve_depfile<'a>(
    args: &Args,
    jobs: &[Job<'a>],
    aliases: &mut AliasTable<'a>,
) -> Result<Option<Destination>, Failure> {
    let Some(path) = args.depfile.as_ref().filter(|_| !args.check) else { return Ok(None) };
    if jobs.iter().any(|job| job.list_targets().is_empty()) {
        return Err(Failure::from_usage_error("`--depfile` needs an output file as its target")
            .with_help("pass a file or a directory to `-o`"));
    }
    let destination = Destination::new(path)?;
    aliases.reserve_output(&destination, jobs[0].input, false)?;
    Ok(Some(destination))
}

/// Sets the module path of each job whose input is WESL.
fn create_linker<'a>(args: &'a Args, jobs: &mut [Job]) -> Result<Option<Linker<'a>>, Failure> {
    let mut wesl_jobs = jobs.iter_mut().filter(|job| args.wesl.is_wesl(job.input)).peekable();
    let has_wesl_input = wesl_jobs.peek().is_some();
    if !args.includes.is_empty() && (has_wesl_input || args.emit.contains(&Format::Wgsl)) {
        let message = "`--include` cannot be used with WESL or with `--emit wgsl`";
        return Err(
            Failure::from_usage_error(message).with_help("`import` the declarations instead")
        );
    }
    if !has_wesl_input {
        return Ok(None);
    }
    let mut linker = Linker::new(&args.wesl)?;
    for job in wesl_jobs {
        job.module_path = linker.add_input(job.input)?;
    }
    Ok(Some(linker))
}

fn collect_requests(args: &Args) -> Result<Vec<OutputRequest<'_>>, Failure> {
    let mut requests: Vec<OutputRequest> = Vec::new();
    if args.check {
        return Ok(requests);
    }
    if let Some(path) = &args.output {
        let is_directory = is_output_directory(path, args)?;
        // With WGSL inputs, a `.wgsl` output is more likely to be a mistake such as `-o *.wgsl`.
        let is_wesl = args.inputs.iter().all(|path| has_wesl_extension(Input::new(path)));
        let default_format = Format::from_path(path)
            .filter(|&format| !is_directory && (format != Format::Wgsl || is_wesl))
            .unwrap_or(Format::Spv);
        for &format in args.emit.iter().chain(args.emit.is_empty().then_some(&default_format)) {
            if requests.iter().all(|other| other.format != format) {
                requests.push(OutputRequest { format, path, is_directory });
            }
        }
        if requests.len() > 1 && !is_directory {
            return Err(report_directory_required("output formats", path));
        }
    }
    if let Some(path) = &args.reflect {
        requests.push(OutputRequest {
            format: Format::Json,
            path,
            is_directory: is_output_directory(path, args)?,
        });
    }
    if args.array_name.is_some() && args.inputs.len() > 1 {
        return Err(Failure::from_usage_error("`--array-name` would give several arrays one name"));
    }
    Ok(requests)
}

fn is_output_directory(path: &Path, args: &Args) -> Result<bool, Failure> {
    let is_stdout = path.as_os_str() == "-";
    if !is_stdout && (path.to_string_lossy().ends_with(is_separator) || path.is_dir()) {
        return Ok(true);
    }
    let is_batch = args.inputs.len() > 1;
    if is_batch && (is_stdout || path.exists() || Format::from_path(path).is_some()) {
        return Err(report_directory_required("inputs", path));
    }
    Ok(is_batch)
}

fn report_directory_required(subject: &str, path: &Path) -> Failure {
    Failure::from_usage_error(format!(
        "several {subject} cannot all be written to `{}`",
        path.display()
    ))
    .with_help("specify a directory, with a trailing `/`")
}

impl OutputRequest<'_> {
    fn get_output_path(&self, input: Input) -> PathBuf {
        if !self.is_directory {
            return self.path.into();
        }
        let mut name = input.stem().as_os_str().to_owned();
        name.push(self.format.extensions()[0]);
        self.path.join(name)
    }
}
