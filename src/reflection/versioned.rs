//! The top-level object of reflection JSON.

use super::Reflection;

/// Increment this when a field is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(serde::Serialize)]
struct Versioned<'a> {
    version: u32,
    #[serde(flatten)]
    reflection: &'a Reflection,
}

impl Reflection {
    /// Returns a value that serializes as a `version` field followed by the fields of `self`.
    /// This is the JSON format of the command line and of the C library.
    pub fn with_version(&self) -> impl serde::Serialize + '_ {
        Versioned { version: FORMAT_VERSION, reflection: self }
    }
}
