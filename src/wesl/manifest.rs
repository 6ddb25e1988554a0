//! Parses `wesl.toml`.
// WESL: `wesl.toml` file format

use super::ModuleSource;
use super::directory::{EXTENSIONS, create_load_error};
use crate::decode::read_source_file;
use crate::{Error, ErrorKind};
use glob::{MatchOptions, Pattern};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use wgslc_ir::limits::MAX_SOURCE_BYTES;
use wgslc_ir::{Diagnostic, Span};

pub(super) const FILE_NAME: &str = "wesl.toml";
const EDITIONS: [&str; 1] = ["2026_pre"];
const PACKAGE_MANAGERS: [&str; 2] = ["npm", "cargo"];

/// Paths are relative to the directory of the manifest.
#[derive(Default)]
pub(super) struct Manifest {
    pub root: Option<PathBuf>,
    pub filter: FileFilter,
    pub dependencies: Vec<(String, DependencySource)>,
}

pub(super) enum DependencySource {
    /// A directory that has a manifest.
    Path(PathBuf),
    /// A name in a package manager, sanitized to an identifier.
    Package(String),
}

/// The `include` and `exclude` fields.
#[derive(Default)]
pub(super) struct FileFilter {
    include: Option<Vec<Pattern>>,
    exclude: Vec<Pattern>,
}

impl FileFilter {
    /// Returns the reason if `file`, relative to the manifest, is not part of the package.
    pub fn check_file(&self, file: &Path) -> Result<(), &'static str> {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let is_match = |patterns: &[Pattern], path| {
            patterns.iter().any(|pattern| pattern.matches_path_with(path, options))
        };
        if file.ancestors().any(|path| is_match(&self.exclude, path)) {
            return Err("it matches `exclude`");
        }
        match &self.include {
            Some(patterns) if !is_match(patterns, file) => Err("it does not match `include`"),
            Some(_) | None => Ok(()),
        }
    }
}

type Value<'a> = Spanned<DeValue<'a>>;
type ParseResult<T> = Result<T, Box<Diagnostic>>;

pub(super) fn read_manifest(path: &Path) -> Result<Manifest, Error> {
    let text = read_source_file(path, MAX_SOURCE_BYTES)
        .map_err(|error| create_load_error(path.into(), error))?;
    parse_manifest(&text).map_err(|diagnostic| {
        let file = Arc::new(ModuleSource::new(path.to_string_lossy(), &text));
        Error::new(ErrorKind::ShaderCreation, &*text, [*diagnostic])
            .with_files(vec![file])
            .into_load_error()
    })
}

/// Unknown keys are ignored, since other tools and later editions share the file.
fn parse_manifest(text: &str) -> ParseResult<Manifest> {
    let document = DeTable::parse(text)
        .map_err(|error| create_error(error.span().unwrap_or(0..0), error.message()))?;
    let document = document.get_ref();
    // The `wesl` crate has these fields in a `[package]` table.
    let package = document.get("package").and_then(|value| value.get_ref().as_table());
    let mut manifest = Manifest::default();
    for (key, value) in package.into_iter().flatten().chain(document) {
        match &**key.get_ref() {
            key @ "edition" => check_choice(key, value, &EDITIONS)?,
            key @ "package-manager" => check_choice(key, value, &PACKAGE_MANAGERS)?,
            key @ "root" => manifest.root = Some(parse_relative_path(key, value)?),
            key @ "include" => manifest.filter.include = Some(parse_patterns(key, value)?),
            key @ "exclude" => manifest.filter.exclude = parse_patterns(key, value)?,
            "dependencies" => manifest.dependencies = parse_dependencies(value)?,
            _ => {}
        }
    }
    Ok(manifest)
}

fn create_error(range: Range<usize>, message: impl std::fmt::Display) -> Box<Diagnostic> {
    let span = Span { start: range.start as u32, end: range.end as u32 };
    Box::new(Diagnostic::error(span, format!("invalid `{FILE_NAME}`: {message}")))
}

fn parse_string<'a>(key: &str, value: &'a Value) -> ParseResult<&'a str> {
    let text = value.get_ref().as_str();
    text.ok_or_else(|| create_error(value.span(), format!("expected a string for `{key}`")))
}

fn check_choice(key: &str, value: &Value, choices: &[&str]) -> ParseResult<()> {
    let text = parse_string(key, value)?;
    if choices.contains(&text) {
        return Ok(());
    }
    let message = format!("`{key}` is `{text}`, expected `{}`", choices.join("` or `"));
    Err(create_error(value.span(), message))
}

/// The result has no `.` component.
fn parse_relative_path(key: &str, value: &Value) -> ParseResult<PathBuf> {
    let text = parse_string(key, value)?.replace('\\', "/");
    if text.starts_with('/') || text.get(1..3) == Some(":/") {
        let message = format!("a path in `{key}` must be relative to the directory of this file");
        return Err(create_error(value.span(), message));
    }
    Ok(Path::new(&text).components().filter(|&component| component != Component::CurDir).collect())
}

fn parse_patterns(key: &str, value: &Value) -> ParseResult<Vec<Pattern>> {
    let Some(elements) = value.get_ref().as_array() else {
        return Err(create_error(
            value.span(),
            format!("expected an array of strings for `{key}`"),
        ));
    };
    let mut patterns = Vec::new();
    for element in elements.iter() {
        let path = parse_relative_path(key, element)?;
        let last_segment = path.file_name().unwrap_or_default().to_string_lossy();
        let is_directory = path.extension().is_none() && !last_segment.contains(['*', '?']);
        let expanded = match is_directory {
            true => EXTENSIONS.map(|extension| path.join(format!("**/*.{extension}"))).into(),
            false => vec![path.clone()],
        };
        for path in expanded {
            // WESL's patterns have no character classes.
            let pattern = Pattern::new(&path.to_string_lossy().replace('[', "[[]"));
            patterns.push(pattern.map_err(|error| create_error(element.span(), error.msg))?);
        }
    }
    Ok(patterns)
}

fn parse_dependencies(value: &Value) -> ParseResult<Vec<(String, DependencySource)>> {
    match value.get_ref() {
        // The host's named packages are always visible.
        DeValue::String(text) if text == "auto" => Ok(Vec::new()),
        DeValue::Table(entries) => (entries.iter())
            .map(|(name, entry)| {
                Ok((name.get_ref().to_string(), parse_dependency(name.get_ref(), entry)?))
            })
            .collect(),
        _ => Err(create_error(value.span(), "expected a table or \"auto\" for `dependencies`")),
    }
}

fn parse_dependency(name: &str, entry: &Value) -> ParseResult<DependencySource> {
    let fields = entry.get_ref().as_table().map(|table| (table.get("path"), table.get("package")));
    let published_name = match fields {
        Some((Some(path), None)) => {
            return parse_relative_path("path", path).map(DependencySource::Path);
        }
        Some((None, Some(package))) => parse_string("package", package)?,
        Some((None, None)) => name,
        Some((Some(_), Some(_))) | None => {
            let message =
                format!("expected a table with `path` or `package`, not both, for `{name}`");
            return Err(create_error(entry.span(), message));
        }
    };
    // WESL: Package name sanitization
    Ok(DependencySource::Package(
        published_name.replace('@', "").replace('-', "_").replace('/', "__"),
    ))
}
