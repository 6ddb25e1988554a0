//! Reflection as C structures and as JSON.

mod build;
mod data;
mod vulkan;

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use wgslc::Reflection;

pub use data::*;

use crate::ffi::{read_object, serialize_json};
use crate::{WgslcModule, WgslcOutput, WgslcStatus};
use build::OwnedReflection;

/// Both forms of one object's reflection. Each is built when it is first read.
#[derive(Default)]
pub(crate) struct ReflectionCache {
    json: OnceLock<CString>,
    structures: OnceLock<OwnedReflection>,
}

impl ReflectionCache {
    fn get_json(&self, reflection: &Reflection) -> *const c_char {
        self.json.get_or_init(|| serialize_json(&reflection.with_version())).as_ptr()
    }

    fn get_structures(&self, reflection: &Reflection) -> *const WgslcReflection {
        &self.structures.get_or_init(|| OwnedReflection::new(reflection)).root
    }
}

/// Returns the module's reflection, with the default bindings and no values that depend on options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_reflect_module(
    module: *const WgslcModule,
    reflection: *mut *const WgslcReflection,
) -> WgslcStatus {
    let read = |object: &WgslcModule| object.reflection.get_structures(object.module.reflection());
    unsafe { read_object(module, reflection, read) }
}

/// Returns the pipeline's reflection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_reflect_output(
    output: *const WgslcOutput,
    reflection: *mut *const WgslcReflection,
) -> WgslcStatus {
    let read = |object: &WgslcOutput| object.reflection.get_structures(&object.output.reflection);
    unsafe { read_object(output, reflection, read) }
}

/// Returns the module's reflection as JSON, without the values that depend on pipeline options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_module_reflection(
    module: *const WgslcModule,
    json: *mut *const c_char,
) -> WgslcStatus {
    let read = |object: &WgslcModule| object.reflection.get_json(object.module.reflection());
    unsafe { read_object(module, json, read) }
}

/// Returns the pipeline's reflection as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_output_reflection(
    output: *const WgslcOutput,
    json: *mut *const c_char,
) -> WgslcStatus {
    let read = |object: &WgslcOutput| object.reflection.get_json(&object.output.reflection);
    unsafe { read_object(output, json, read) }
}
