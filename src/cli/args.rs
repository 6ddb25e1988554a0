//! The command-line arguments. `options` has those that map to the library's options.

use crate::format::Format;
use crate::options::OptionArgs;
use crate::report::MessageArgs;
use crate::values;
use crate::wesl::WeslArgs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  wgslc blur.wgsl -o blur.spv
  wgslc blur.wgsl -o blur.h -O --entry-point main --override radius=4
  wgslc *.wgsl --include common.wgsl -o out/ --emit spv,json";

const EXIT_STATUSES: &str = "\
Exit status: 0 success, 1 shader or pipeline error, 2 usage error or inaccessible file";

/// Compiles WGSL and WESL to SPIR-V for Vulkan.
#[derive(clap::Parser)]
#[command(name = "wgslc", version, before_help = EXAMPLES, after_help = EXIT_STATUSES)]
#[command(override_usage = "wgslc [OPTIONS] <FILE>... <--output <PATH>|--reflect <PATH>|--check>")]
// Build systems append a target's flags to the common ones, so the last occurrence is used.
#[command(args_override_self = true, arg_required_else_help = true)]
pub struct Args {
    /// The shaders, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "completions")]
    pub inputs: Vec<PathBuf>,

    /// A file, - for standard output, or DIRECTORY/ for one file per input
    #[arg(short, long, value_name = "PATH")]
    #[arg(required_unless_present_any = ["check", "reflect", "completions"])]
    pub output: Option<PathBuf>,

    /// spv,spvasm,c,rust,c-types,rust-types,json,wgsl,checked-ir,lowered-ir
    #[arg(long, value_name = "KINDS", value_delimiter = ',', hide_possible_values = true)]
    #[arg(requires = "output")]
    pub emit: Vec<Format>,

    /// Also write the reflection to PATH, as JSON
    #[arg(long, value_name = "PATH")]
    pub reflect: Option<PathBuf>,

    /// Only validate each module, as createShaderModule does; write nothing
    #[arg(long)]
    pub check: bool,

    /// Prepend this WGSL file to each shader; repeatable
    #[arg(long = "include", value_name = "FILE")]
    pub includes: Vec<PathBuf>,

    #[command(flatten)]
    pub wesl: WeslArgs,

    /// Also write the files that were read to PATH, as a Make rule
    #[arg(long, value_name = "PATH")]
    pub depfile: Option<PathBuf>,

    /// Name of the C or Rust array [default: from the output name]
    #[arg(long, value_name = "NAME", value_parser = values::parse_identifier)]
    pub array_name: Option<String>,

    /// Number of parallel jobs [default: one per core]
    #[arg(short, long, value_name = "COUNT")]
    pub jobs: Option<NonZeroUsize>,

    /// Print completions for bash, elvish, fish, powershell or zsh
    #[arg(long, value_name = "SHELL", exclusive = true, hide_possible_values = true)]
    pub completions: Option<clap_complete::Shell>,

    #[command(flatten)]
    pub messages: MessageArgs,

    #[command(flatten)]
    pub options: OptionArgs,
}
