//! Khronos's validator and disassembler, called in process through the SPIRV-Tools C API.
#![expect(unsafe_code, reason = "calls a C library")]

use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::Library;
pub use spirv::Op;

use crate::tools;

/// The environment that the compiler's default output is for.
pub const DEFAULT_ENVIRONMENT: &str = "vulkan1.1";

/// A suffix for an environment's name that enables `uniformBufferStandardLayout`.
pub const STANDARD_LAYOUT: &str = " --uniform-buffer-standard-layout";

/// Earlier validators accept modules that break Vulkan's layout rules.
pub const MIN_VALIDATOR_YEAR: u32 = 2025;

/// The functions that the library must export.
pub const REQUIRED_EXPORTS: [&str; 13] = [
    "spvSoftwareVersionString",
    "spvParseTargetEnv",
    "spvContextCreate",
    "spvContextDestroy",
    "spvValidatorOptionsCreate",
    "spvValidatorOptionsSetUniformBufferStandardLayout",
    "spvValidatorOptionsDestroy",
    "spvValidateWithOptions",
    "spvBinaryToText",
    "spvTextDestroy",
    "spvTextToBinary",
    "spvBinaryDestroy",
    "spvDiagnosticDestroy",
];

/// Equivalent to `spirv-val --target-env vulkan1.1`. The error is the validator's message.
pub fn validate(words: &[u32]) -> Result<(), String> {
    validate_for(DEFAULT_ENVIRONMENT, words)
}

/// Returns the earliest Vulkan environment that accepts the SPIR-V version of `words`.
pub fn get_min_environment(words: &[u32]) -> &'static str {
    match words.get(1).map(|version| version >> 8 & 0xff) {
        Some(4) => "vulkan1.1spv1.4",
        Some(5) => "vulkan1.2",
        Some(6) => "vulkan1.3",
        _ => DEFAULT_ENVIRONMENT,
    }
}

/// The environment for [`validate_for`]: [`get_min_environment`] of `words`, with or without
/// `uniformBufferStandardLayout`.
pub fn get_environment(words: &[u32], has_standard_layout: bool) -> String {
    [get_min_environment(words), if has_standard_layout { STANDARD_LAYOUT } else { "" }].concat()
}

/// Equivalent to `spirv-val --target-env ENVIRONMENT`. The error is the validator's message.
/// `environment` may end in [`STANDARD_LAYOUT`].
pub fn validate_for(environment: &str, words: &[u32]) -> Result<(), String> {
    let (api, name) = (get_api(), environment.trim_end_matches(STANDARD_LAYOUT));
    let binary = Binary { words: words.as_ptr(), count: words.len() };
    // SAFETY: the binary is a live slice, and the options are destroyed after their last use.
    api.call_with_context(name, |context, diagnostic| unsafe {
        let options = (api.options_create)();
        (api.set_standard_layout)(options, name != environment);
        let status = (api.validate_with_options)(context, options, &binary, diagnostic);
        (api.options_destroy)(options);
        status
    })
}

/// Panics with the validator's message and a listing unless `words` are valid for Vulkan 1.1.
#[track_caller]
pub fn assert_valid(words: &[u32]) {
    if let Err(message) = validate(words) {
        let listing = disassemble(words).unwrap_or_else(|reason| format!("no listing: {reason}"));
        panic!("invalid SPIR-V: {message}\n{listing}");
    }
}

/// Equivalent to `spirv-as --target-env ENVIRONMENT`. The error is the assembler's message.
pub fn assemble_for(environment: &str, text: &str) -> Result<Vec<u32>, String> {
    let api = get_api();
    let mut binary = null_mut();
    // SAFETY: the pointer and length are those of a live string.
    api.call_with_context(environment, |context, diagnostic| unsafe {
        (api.text_to_binary)(context, text.as_ptr(), text.len(), &mut binary, diagnostic)
    })?;
    // SAFETY: a successful call has stored a binary, which the caller must destroy.
    unsafe {
        let words = std::slice::from_raw_parts((*binary).words, (*binary).count).to_vec();
        (api.binary_destroy)(binary);
        Ok(words)
    }
}

/// The listing that `spirv-dis` prints. The words need only be well formed, not valid.
pub fn disassemble(words: &[u32]) -> Result<String, String> {
    const INDENT: u32 = 1 << 3;
    const FRIENDLY_NAMES: u32 = 1 << 6;
    let api = get_api();
    let mut text = null_mut();
    // SAFETY: the pointer and length are those of a live slice.
    api.call_with_context("spv1.6", |context, diagnostic| unsafe {
        let options = INDENT | FRIENDLY_NAMES;
        (api.binary_to_text)(context, words.as_ptr(), words.len(), options, &mut text, diagnostic)
    })?;
    // SAFETY: a successful call has stored a text, which the caller must destroy.
    unsafe {
        let bytes = std::slice::from_raw_parts((*text).start, (*text).length);
        let listing = String::from_utf8_lossy(bytes).into_owned();
        (api.text_destroy)(text);
        Ok(listing)
    }
}

pub(crate) const HEADER_WORDS: usize = 5;

/// The opcode and operands of each instruction of a well-formed module.
pub fn iter_instructions(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        Some((Op::from_u32(first & 0xffff).expect("a known opcode"), &instruction[1..]))
    })
}

/// Searches, without caching, for a supported validator, and returns its version.
pub fn find_validator() -> Result<String, String> {
    Api::find().map(|api| api.version)
}

/// Loads the validator now instead of at its first use.
pub fn preload() {
    get_api();
}

pub(crate) fn get_library_name() -> OsString {
    libloading::library_filename("SPIRV-Tools-shared")
}

fn get_api() -> &'static Api {
    static API: LazyLock<Result<Api, String>> = LazyLock::new(Api::find);
    API.as_ref().unwrap_or_else(|reason| panic!("{reason}\nrun `cargo xtask setup` to install one"))
}

/// In priority order: the conda environment, each `spirv-val` on `PATH`, the library built from
/// source, and the system's.
fn list_library_candidates() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let validator = format!("spirv-val{}", std::env::consts::EXE_SUFFIX);
    let path_directories = std::env::split_paths(&path)
        .filter(|bin| bin.join(&validator).is_file())
        .flat_map(|bin| [bin.join("../lib"), bin]);
    let conda_directories =
        ["lib", "Library/bin"].map(|directory| tools::get_conda_prefix().join(directory));
    conda_directories
        .into_iter()
        .chain(path_directories)
        .map(|directory| directory.join(get_library_name()))
        .chain([tools::get_built_validator_path()])
        .filter(|library| library.is_file())
        .chain([get_library_name().into()])
        .collect()
}

type Context = *mut c_void;
type Options = *mut c_void;

/// `spv_text_t`.
#[repr(C)]
struct Text {
    start: *const u8,
    length: usize,
}

/// `spv_binary_t`.
#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

/// `spv_diagnostic_t`.
#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    message: *const c_char,
    is_text_source: bool,
}

/// The output parameter that receives a call's diagnostic.
type DiagnosticOutput = *mut *mut Diagnostic;

/// The functions of `libspirv.h` that are used.
struct Api {
    version: String,
    parse_target_env: unsafe extern "C" fn(*const c_char, *mut c_int) -> bool,
    context_create: unsafe extern "C" fn(c_int) -> Context,
    context_destroy: unsafe extern "C" fn(Context),
    options_create: unsafe extern "C" fn() -> Options,
    set_standard_layout: unsafe extern "C" fn(Options, bool),
    options_destroy: unsafe extern "C" fn(Options),
    validate_with_options:
        unsafe extern "C" fn(Context, Options, &Binary, DiagnosticOutput) -> c_int,
    binary_to_text: unsafe extern "C" fn(
        Context,
        *const u32,
        usize,
        u32,
        *mut *mut Text,
        DiagnosticOutput,
    ) -> c_int,
    text_destroy: unsafe extern "C" fn(*mut Text),
    text_to_binary: unsafe extern "C" fn(
        Context,
        *const u8,
        usize,
        *mut *mut Binary,
        DiagnosticOutput,
    ) -> c_int,
    binary_destroy: unsafe extern "C" fn(*mut Binary),
    diagnostic_destroy: unsafe extern "C" fn(*mut Diagnostic),
    _library: Library,
}

impl Api {
    fn find() -> Result<Self, String> {
        let mut error_message =
            format!("no SPIR-V validator of {MIN_VALIDATOR_YEAR} or later was found");
        for path in list_library_candidates() {
            let reason = match Self::load(&path) {
                Ok(api) if api.parse_year() >= Some(MIN_VALIDATOR_YEAR) => return Ok(api),
                Ok(api) => format!("{} is {}", path.display(), api.version),
                Err(error) => error.to_string(),
            };
            error_message += &format!("\n  {reason}");
        }
        Err(error_message)
    }

    fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the signatures are those of `libspirv.h`, and the library outlives the pointers.
        unsafe {
            let library = Library::new(path)?;
            let version: unsafe extern "C" fn() -> *const c_char =
                *library.get(b"spvSoftwareVersionString")?;
            Ok(Self {
                version: CStr::from_ptr(version()).to_string_lossy().into_owned(),
                parse_target_env: *library.get(b"spvParseTargetEnv")?,
                context_create: *library.get(b"spvContextCreate")?,
                context_destroy: *library.get(b"spvContextDestroy")?,
                options_create: *library.get(b"spvValidatorOptionsCreate")?,
                set_standard_layout: *library
                    .get(b"spvValidatorOptionsSetUniformBufferStandardLayout")?,
                options_destroy: *library.get(b"spvValidatorOptionsDestroy")?,
                validate_with_options: *library.get(b"spvValidateWithOptions")?,
                binary_to_text: *library.get(b"spvBinaryToText")?,
                text_destroy: *library.get(b"spvTextDestroy")?,
                text_to_binary: *library.get(b"spvTextToBinary")?,
                binary_destroy: *library.get(b"spvBinaryDestroy")?,
                diagnostic_destroy: *library.get(b"spvDiagnosticDestroy")?,
                _library: library,
            })
        }
    }

    /// Versions look like `v2025.3` or `2026.4`.
    fn parse_year(&self) -> Option<u32> {
        self.version.trim_start_matches('v').split('.').next()?.parse().ok()
    }

    /// Runs `call` in a context for `environment`, turning its status and diagnostic into a result.
    fn call_with_context(
        &self,
        environment: &str,
        call: impl FnOnce(Context, DiagnosticOutput) -> c_int,
    ) -> Result<(), String> {
        let name = CString::new(environment).expect("an environment's name has no NUL");
        let mut target = 0;
        let mut diagnostic = null_mut();
        // SAFETY: the context and the diagnostic are each destroyed once, after their last use.
        unsafe {
            let is_known = (self.parse_target_env)(name.as_ptr(), &mut target);
            assert!(is_known, "the validator has no target environment `{environment}`");
            let context = (self.context_create)(target);
            let status = call(context, &mut diagnostic);
            (self.context_destroy)(context);
            let message = diagnostic.as_ref().map(|diagnostic| {
                CStr::from_ptr(diagnostic.message).to_string_lossy().into_owned()
            });
            (self.diagnostic_destroy)(diagnostic);
            match status {
                0 => Ok(()),
                _ => Err(message.unwrap_or_else(|| format!("SPIRV-Tools status {status}"))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An empty compute shader in SPIR-V 1.`minor`.
    fn build_empty_shader(minor: u32) -> Vec<u32> {
        let header = [0x0723_0203, 0x1_0000 | minor << 8, 0, 5, 0];
        let instructions: [(u32, &[u32]); 10] = [
            (17, &[1]),                     // OpCapability Shader
            (14, &[0, 1]),                  // OpMemoryModel Logical GLSL450
            (15, &[5, 1, u32::from(b'f')]), // OpEntryPoint GLCompute %1 "f"
            (16, &[1, 17, 1, 1, 1]),        // OpExecutionMode %1 LocalSize 1 1 1
            (19, &[2]),                     // %2 = OpTypeVoid
            (33, &[3, 2]),                  // %3 = OpTypeFunction %2
            (54, &[2, 1, 0, 3]),            // %1 = OpFunction %2 None %3
            (248, &[4]),                    // %4 = OpLabel
            (253, &[]),                     // OpReturn
            (56, &[]),                      // OpFunctionEnd
        ];
        let mut words = header.to_vec();
        for (opcode, operands) in instructions {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
        words
    }

    #[test]
    fn valid_module_is_accepted_and_disassembled() {
        assert_eq!(validate(&build_empty_shader(3)), Ok(()));
        let listing = disassemble(&build_empty_shader(3)).unwrap();
        assert!(listing.contains("%void = OpTypeVoid"), "{listing}");
    }

    #[test]
    fn environment_determines_valid_versions() {
        assert!(validate(&build_empty_shader(5)).unwrap_err().contains("Vulkan 1.1"));
        assert_eq!(validate_for("vulkan1.2", &build_empty_shader(5)), Ok(()));
    }

    #[test]
    #[should_panic(expected = "Missing OpFunctionEnd")]
    fn truncated_module_is_rejected() {
        let mut words = build_empty_shader(3);
        words.pop();
        assert_valid(&words);
    }
}
