//! Selects the entry point of a pipeline stage.

use super::{create_error, ensure};
use crate::reflection::EntryPoint;
use crate::{Error, Reflection, Stage};

/// One stage of a pipeline: an entry point, and the reflection that it belongs to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shader<'a> {
    /// The reflection of a module, or of a pipeline that was compiled from it.
    pub reflection: &'a Reflection,
    /// One of the entry points of `reflection`.
    pub entry_point: &'a EntryPoint,
}

impl<'a> Shader<'a> {
    /// Pairs `reflection` with one of its entry points.
    pub const fn new(reflection: &'a Reflection, entry_point: &'a EntryPoint) -> Self {
        Self { reflection, entry_point }
    }

    /// Returns the entry point called `name`, or without a name the only one of `stage`.
    ///
    /// # Errors
    /// If `stage` does not have exactly one such entry point.
    // WebGPU: get the entry point
    pub fn select(
        reflection: &'a Reflection,
        stage: Stage,
        name: Option<&str>,
    ) -> Result<Self, Error> {
        let mut candidates = (reflection.entry_points.iter())
            .filter(|entry| entry.stage == stage && name.is_none_or(|name| entry.name == name));
        let entry_point =
            candidates.next().ok_or_else(|| report_missing(reflection, stage, name))?;
        ensure!(
            candidates.next().is_none(),
            "the module has more than one {stage} entry point ({}), so the pipeline must name one",
            format_names(reflection, stage)
        );
        Ok(Self { reflection, entry_point })
    }
}

#[cold]
fn report_missing(reflection: &Reflection, stage: Stage, name: Option<&str>) -> Error {
    let Some(name) = name else {
        return create_error(format_args!("the module has no {stage} entry point"));
    };
    if let Some(EntryPoint { stage: actual, .. }) = reflection.entry_point(name) {
        return create_error(format_args!(
            "`{name}` is a {actual} entry point, but the pipeline uses it for the {stage} stage"
        ));
    }
    let names = format_names(reflection, stage);
    let names = if names.is_empty() { "none" } else { &names };
    create_error(format_args!(
        "the module has no entry point named `{name}`; for the {stage} stage it has {names}"
    ))
}

/// Lists the first few entry points of `stage`.
fn format_names(reflection: &Reflection, stage: Stage) -> String {
    const MAX_NAME_COUNT: usize = 8;
    let mut entry_points = reflection.entry_points.iter().filter(|entry| entry.stage == stage);
    let listed = entry_points.by_ref().take(MAX_NAME_COUNT);
    let mut names: Vec<_> = listed.map(|entry| format!("`{}`", entry.name)).collect();
    names.extend(entry_points.next().map(|_| "...".to_owned()));
    names.join(", ")
}
