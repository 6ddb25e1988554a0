//! Converts a `naga::Module`: naga writes it as WGSL, which is then parsed.
//!
//! naga's writer omits parts of a module and writes others as invalid WGSL. `audit` rejects what
//! cannot be converted, `normalize`, `attributes` and `patch` correct the rest before and after the
//! writer runs, and `names` undoes its renaming.

mod attributes;
mod audit;
mod layout;
mod names;
mod normalize;
mod patch;

use super::naga;
use crate::{Dialect, Error, ErrorKind, Features, Module, SourceFile, catch_panic};
use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::sync::Arc;
use wgslc_ir as ir;

pub(crate) fn convert_module(module: &naga::Module, features: &Features) -> Result<Module, Error> {
    let file = SourceFile { name: "naga.wgsl", text: &write_wgsl(module)? };
    let mut parsed = Module::parse_files(&[file], &features.with_dialect(Dialect::Wgpu))?;
    // They would be about the spelling that naga's writer chose.
    parsed.warnings.clear();
    let checked = Arc::get_mut(&mut parsed.checked).expect("it is not shared yet");
    names::restore_names(checked, module);
    Ok(parsed)
}

pub(super) fn write_wgsl(module: &naga::Module) -> Result<String, Error> {
    catch_panic(|| {
        let extensions = audit::check_module(module)?;
        let mut module = module.clone();
        normalize::normalize_functions(&mut module);
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .map_err(|cause| convert_error("naga rejects the module", &cause))?;
        let member_sizes = layout::compute_member_sizes(&module)?;
        attributes::name_attribute_variables(&mut module);
        patch::mark_override_sized_arrays(&mut module);
        let text = write_string(&module, &info, WriterFlags::empty())
            .map_err(|cause| convert_error("naga cannot write the module as WGSL", &cause))?;
        Ok(patch::patch_text(&text, &module, &extensions, &member_sizes))
    })
}

#[cold]
fn create_error(message: String) -> Error {
    Error::new(ErrorKind::ShaderCreation, "", [ir::Diagnostic::error(None, message)])
}

#[cold]
fn convert_error(context: &str, error: &dyn std::error::Error) -> Error {
    let causes = std::iter::successors(Some(error), |cause| cause.source());
    create_error(causes.fold(context.to_owned(), |message, cause| format!("{message}: {cause}")))
}
