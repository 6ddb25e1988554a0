//! Output formats, and the file extensions that select them.

use clap::ValueEnum;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Spv,
    Spvasm,
    C,
    Rust,
    CTypes,
    RustTypes,
    Json,
    Wgsl,
    CheckedIr,
    LoweredIr,
}

impl Format {
    /// Files in an output directory use the first extension.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Spv => &[".spv"],
            Self::Spvasm => &[".spvasm"],
            Self::C => &[".h", ".hpp", ".c"],
            Self::Rust => &[".rs"],
            // `from_path` never selects these, since the extensions of the arrays match first.
            Self::CTypes => &[".types.h"],
            Self::RustTypes => &[".types.rs"],
            Self::Json => &[".json"],
            Self::Wgsl => &[".wgsl"],
            Self::CheckedIr => &[".checked.ir"],
            Self::LoweredIr => &[".ir"],
        }
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        let mut formats = Self::value_variants().iter().copied();
        formats.find(|format| {
            format.extensions().iter().any(|extension| has_extension(path, extension))
        })
    }
}

/// `extension` is lowercase and includes the dot.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(extension)
}

/// Serializes `reflection`.
pub fn format_reflection(reflection: &wgslc::Reflection) -> String {
    /// Longer JSON is not indented, since indentation grows with the square of a type's depth.
    const MAX_INDENTED_BYTES: usize = 1 << 22;
    let versioned = reflection.with_version();
    let json = match serde_json::to_string(&versioned) {
        Ok(compact) if compact.len() <= MAX_INDENTED_BYTES => {
            serde_json::to_string_pretty(&versioned)
        }
        compact => compact,
    };
    json.expect("reflection is always serializable") + "\n"
}
