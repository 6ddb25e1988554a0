//! Formats diagnostics according to `--message-format`, and prints them.

use crate::failure::{Failure, Status};
use crate::input::Source;
use anstream::{AutoStream, ColorChoice};
use serde_json::json;
use std::io::{self, Write};
use wgslc::{Diagnostic, Location, Renderer, SourceFile};

#[derive(clap::Args)]
#[command(next_help_heading = "Messages")]
pub struct MessageArgs {
    /// human, short (one line each, for editors) or json
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    #[arg(hide_possible_values = true, hide_default_value = true)]
    message_format: MessageFormat,

    /// auto (on a terminal, unless NO_COLOR is set), always or never
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    #[arg(hide_possible_values = true, hide_default_value = true)]
    color: clap::ColorChoice,

    /// Treat warnings as errors
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum MessageFormat {
    Human,
    Short,
    Json,
}

/// The exit status and the formatted diagnostics of one input.
pub struct Report {
    status: Status,
    text: String,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }
}

impl MessageArgs {
    /// `diagnostics` refer to `files`. `input` is the name of the shader being compiled.
    pub fn format_report(
        &self,
        status: Status,
        diagnostics: &[Diagnostic],
        files: &[SourceFile],
        input: Option<&str>,
    ) -> Report {
        let text = match self.message_format {
            _ if diagnostics.is_empty() => String::new(),
            MessageFormat::Human if self.has_color() => {
                Renderer::for_files(files).styled().render(diagnostics)
            }
            MessageFormat::Human => Renderer::for_files(files).render(diagnostics),
            MessageFormat::Short => diagnostics
                .iter()
                .map(|diagnostic| format_short_line(diagnostic, files, input))
                .collect(),
            MessageFormat::Json => diagnostics
                .iter()
                .map(|diagnostic| format_json_line(diagnostic, files, input))
                .collect(),
        };
        Report { status, text }
    }

    fn has_color(&self) -> bool {
        match self.color {
            clap::ColorChoice::Auto => AutoStream::choice(&io::stderr()) != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        }
    }

    pub fn format_failure(&self, failure: &Failure) -> Report {
        let files: Vec<_> = failure.sources.iter().map(Source::as_file).collect();
        let input = files.first().map(|file| file.name);
        self.format_report(failure.status, &failure.diagnostics, &files, input)
    }
}

/// Uses GCC's format, which editors can parse.
fn format_short_line(diagnostic: &Diagnostic, files: &[SourceFile], input: Option<&str>) -> String {
    let origin = match &diagnostic.location {
        Some(location) => {
            format!("{}:{}:{}", files[location.file].name, location.line, location.column)
        }
        None => input.unwrap_or("wgslc").into(),
    };
    let mut line = format!("{origin}: {}: {}", diagnostic.severity, diagnostic.message);
    line.extend(diagnostic.help.iter().map(|help| format!("; help: {help}")));
    // A file name or quoted source text must not break the line or move the cursor.
    line.replace(
        |character: char| character.is_control() || matches!(character, '\u{2028}' | '\u{2029}'),
        " ",
    ) + "\n"
}

fn format_json_line(diagnostic: &Diagnostic, files: &[SourceFile], input: Option<&str>) -> String {
    let serialize_location = |location: &Location| {
        let mut value = json!(location);
        value["file"] = files[location.file].name.into();
        value
    };
    let mut object = json!(diagnostic);
    object["input"] = json!(input);
    object["location"] = json!(diagnostic.location.as_ref().map(serialize_location));
    for (index, label) in diagnostic.labels.iter().enumerate() {
        object["labels"][index]["location"] = serialize_location(&label.location);
    }
    format!("{object}\n")
}

/// Prints reports to standard error, and accumulates the exit status.
pub struct Printer<'a> {
    messages: &'a MessageArgs,
    status: Status,
    has_printed: bool,
}

impl<'a> Printer<'a> {
    pub fn new(messages: &'a MessageArgs) -> Self {
        Self { messages, status: Status::Success, has_printed: false }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Machine-readable formats must not be interleaved with separators or a progress bar.
    pub fn is_human_readable(&self) -> bool {
        self.messages.message_format == MessageFormat::Human
    }

    pub fn print(&mut self, report: Report) {
        self.status = self.status.max(report.status);
        if report.is_empty() {
            return;
        }
        let separator = if self.has_printed && self.is_human_readable() { "\n" } else { "" };
        self.has_printed = true;
        // A failed write to standard error cannot be reported. The exit status is unaffected.
        let mut stream = AutoStream::new(io::stderr(), ColorChoice::Always);
        _ = stream.write_all([separator, &report.text].concat().as_bytes());
    }
}
