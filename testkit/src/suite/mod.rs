//! Loads test cases: one per line of a `*.jsonl.xz` file, and one per `*.wgsl` file.

mod cli_runner;
mod dispatch;
pub mod header;
#[cfg(feature = "gpu")]
mod replay;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wgslc::{Dialect, Features};

pub use cli_runner::{CliOutput, CliRunner};
pub use dispatch::Dispatch;
use header::{ExpectedResult, Header};

/// A shader and its expected result.
pub struct Case {
    pub id: String,
    pub wgsl: String,
    /// The name of the dialect, which the compiler may not have. `None` is the default dialect.
    pub dialect: Option<String>,
    /// `None` selects every entry point.
    pub entry_point: Option<String>,
    pub overrides: Vec<(String, f64)>,
    pub expectation: Expectation,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expectation {
    /// Shader creation succeeds.
    Valid,
    /// Shader creation fails.
    Invalid,
    /// Shader creation succeeds with at least one warning.
    Warning,
    /// Shader and pipeline creation succeed, and the SPIR-V is valid.
    PipelineValid,
    /// Shader creation succeeds, and pipeline creation fails.
    PipelineInvalid,
    /// The module compiles, and the dispatch gives the recorded results.
    #[serde(skip)]
    Dispatch(Dispatch),
    /// The `.wgsl` file at this path satisfies its [`Header`].
    #[serde(skip)]
    Header(PathBuf),
}

impl Expectation {
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Warning => "warning",
            Self::PipelineValid => "pipeline-valid",
            Self::PipelineInvalid => "pipeline-invalid",
            Self::Dispatch(_) => "the recorded results",
            Self::Header(_) => "the result in the file's header",
        }
    }
}

/// A line in any of three formats: a validation case has `expect`, a dispatch has `workgroups`,
/// and a shader that only has to compile has neither.
#[derive(Deserialize)]
struct JsonCase {
    id: String,
    wgsl: String,
    dialect: Option<String>,
    entry: Option<String>,
    #[serde(default)]
    overrides: BTreeMap<String, f64>,
    expect: Option<Expectation>,
    workgroups: Option<[u32; 3]>,
    #[serde(default)]
    buffers: Vec<dispatch::Buffer>,
    #[serde(default)]
    checks: Vec<dispatch::Check>,
}

impl Case {
    pub fn from_json(line: &str) -> Result<Self> {
        let JsonCase { id, wgsl, dialect, entry, overrides, expect, workgroups, buffers, checks } =
            serde_json::from_str(line)?;
        let expectation = match workgroups {
            Some(workgroups) => Expectation::Dispatch(Dispatch::new(workgroups, buffers, checks)?),
            None => {
                ensure!(checks.is_empty(), "the case has `checks` but no `workgroups`");
                expect.unwrap_or(Expectation::PipelineValid)
            }
        };
        let overrides = overrides.into_iter().collect();
        Ok(Self { id, wgsl, dialect, entry_point: entry, overrides, expectation })
    }

    pub fn from_wgsl(path: &Path, wgsl: String) -> Self {
        let (id, expectation) = (path.display().to_string(), Expectation::Header(path.into()));
        Self { id, wgsl, dialect: None, entry_point: None, overrides: Vec::new(), expectation }
    }

    /// Every feature of the case's dialect, or `None` if the compiler does not have that dialect.
    pub fn get_features(&self) -> Option<Features> {
        let dialect = self.dialect.as_deref().map_or(Some(Dialect::default()), Dialect::from_name);
        Some(Features::ALL.with_dialect(dialect?))
    }

    /// Whether the case needs a Vulkan device. An invalid header fails before it would use one.
    pub fn has_dispatch(&self) -> bool {
        if matches!(self.expectation, Expectation::Header(_)) {
            let expected = Header::parse(&self.wgsl).map(|header| header.expected);
            return matches!(expected, Ok(ExpectedResult::Dispatch(_)));
        }
        matches!(self.expectation, Expectation::Dispatch(_))
    }
}

/// Returns the case files at or under `root`, sorted by name. Finding none is an error.
pub fn find_files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_file() && (name.ends_with(".wgsl") || name.ends_with(".jsonl.xz")) {
            files.push(entry.into_path());
        }
    }
    ensure!(!files.is_empty(), "{} contains no .wgsl or .jsonl.xz file", root.display());
    Ok(files)
}

/// Returns the first `max_count` cases of a file from [`find_files`].
pub fn read_cases(path: &Path, max_count: usize) -> Result<Vec<Case>> {
    let read_file = || {
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            return Ok(vec![Case::from_wgsl(path, std::fs::read_to_string(path)?)]);
        }
        let text = lzma_rust2::XzReader::new(BufReader::new(File::open(path)?), true);
        (BufReader::with_capacity(1 << 16, text).lines().zip(1..).take(max_count))
            .map(|(line, number)| Case::from_json(&line?).with_context(|| format!("line {number}")))
            .collect::<Result<_>>()
    };
    read_file().with_context(|| format!("cannot read {}", path.display()))
}
