//! `wgslc_parse` and the module object.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use wgslc::wesl::ModuleSource;
use wgslc::{Dialect, Feature, Features, Module, SourceFile};

use crate::extensible::{Extensible, read_extensible};
use crate::ffi::{
    Failure, Result, check_non_null, create_object, decode_utf8, free_object, read_reference,
    read_slice, read_string, run_operation, to_c_string,
};
use crate::packages::Dependencies;
use crate::reflection::ReflectionCache;
use crate::{WgslcDiagnostics, WgslcStatus};

/// A validated shader: the result of WebGPU's `createShaderModule`.
pub struct WgslcModule {
    pub(crate) module: Module,
    pub(crate) reflection: ReflectionCache,
    wgsl: OnceLock<CString>,
    pub(crate) dependencies: OnceLock<Dependencies>,
}

/// One source file of a shader.
#[repr(C)]
pub struct WgslcFile {
    /// The file name in diagnostics and debug information. It is never opened.
    pub name: *const c_char,
    /// The WGSL source.
    pub text: *const c_char,
    /// The length of `text` in bytes, without any NUL.
    pub length: usize,
}

/// The dialect of a shader, and the optional WGSL features that a device supports.
#[repr(C)]
pub struct WgslcFeatures {
    /// The feature names, as in `enable` and `requires` directives and in reflection's
    /// `required_capabilities`. The name "all" stands for every feature.
    pub names: *const *const c_char,
    /// The length of `names`.
    pub count: usize,
    /// "webgpu", "wgpu" or "dawn". If null, "webgpu".
    pub dialect: *const c_char,
}

/// Parses and validates the concatenation of `files`, and retains no pointer to them.
///
/// `features` may be null, to allow every feature of standard WGSL. `*module` becomes null on
/// failure. `diagnostics` may be null; otherwise it receives an object to free, whatever the status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_parse_sized(
    files: *const WgslcFile,
    file_count: usize,
    features: *const WgslcFeatures,
    features_size: usize,
    module: *mut *mut WgslcModule,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        create_object(("module", module), diagnostics, || {
            let files =
                read_slice("files", files, file_count)?.iter().map(|file| file.to_source_file());
            let files = files.collect::<Result<Vec<_>>>()?;
            let module =
                Module::parse_files(&files, &WgslcFeatures::read(features, features_size)?);
            let module = module.map_err(|error| Failure::from_error(&error, &files))?;
            // Warnings are rendered only for a caller that receives them.
            let warnings = if diagnostics.is_null() { &[] } else { module.warnings() };
            let warnings = WgslcDiagnostics::new(warnings, &files);
            Ok((WgslcModule::new(module), warnings))
        })
    }
}

/// Returns the module as one WGSL file. `diagnostics` is as for `wgslc_parse`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_module_to_wgsl(
    module: *const WgslcModule,
    text: *mut *const c_char,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        run_operation(diagnostics, || {
            check_non_null("text", text)?;
            let WgslcModule { module, wgsl, .. } = read_reference("module", module)?;
            let linked = module.to_wgsl()?;
            text.write(wgsl.get_or_init(|| to_c_string(&linked)).as_ptr());
            Ok(())
        })
    }
}

/// Frees a module, or does nothing if it is null. Its outputs remain valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_module_free(module: *mut WgslcModule) {
    unsafe { free_object(module) }
}

impl WgslcModule {
    pub(crate) fn new(module: Module) -> Self {
        Self {
            module,
            reflection: ReflectionCache::default(),
            wgsl: OnceLock::new(),
            dependencies: OnceLock::new(),
        }
    }
}

impl WgslcFile {
    pub(crate) unsafe fn to_module_source(&self) -> Result<ModuleSource> {
        unsafe { self.to_source_file() }.map(|file| ModuleSource::new(file.name, file.text))
    }

    unsafe fn to_source_file(&self) -> Result<SourceFile<'_>> {
        let name = unsafe { read_string("WgslcFile.name", self.name)? };
        let bytes = unsafe { read_slice("WgslcFile.text", self.text.cast(), self.length)? };
        Ok(SourceFile { name, text: decode_utf8(name, bytes)? })
    }
}

// SAFETY: each member is an integer, a `bool` or a raw pointer, or a structure of those.
unsafe impl Extensible for WgslcFeatures {
    const MIN_SIZE: usize = std::mem::offset_of!(Self, dialect);
}

impl WgslcFeatures {
    pub(crate) unsafe fn read(features: *const Self, size: usize) -> Result<Features> {
        if features.is_null() {
            return Ok(Features::ALL);
        }
        unsafe { read_extensible("features", features, size)?.to_features() }
    }

    unsafe fn to_features(&self) -> Result<Features> {
        let names = unsafe { read_slice("WgslcFeatures.names", self.names, self.count)? };
        let dialect = unsafe { self.read_dialect()? };
        let mut features = Features::NONE.with_dialect(dialect);
        for &name in names {
            let name = unsafe { read_string("WgslcFeatures.names[]", name)? };
            if name == "all" {
                features = Features::ALL.with_dialect(dialect);
                continue;
            }
            let mut named = Feature::list_all().filter(|feature| feature.name() == name).peekable();
            if named.peek().is_none() {
                return Err(Failure::invalid_argument(format!("WGSL has no feature `{name}`")));
            }
            features = named.fold(features, Features::with);
        }
        Ok(features)
    }

    unsafe fn read_dialect(&self) -> Result<Dialect> {
        if self.dialect.is_null() {
            return Ok(Dialect::default());
        }
        let name = unsafe { read_string("WgslcFeatures.dialect", self.dialect)? };
        Dialect::from_name(name)
            .ok_or_else(|| Failure::invalid_argument(format!("there is no dialect `{name}`")))
    }
}
