//! Implementation limits. Each is at least the minimum that WGSL requires.
// WGSL: Limits

/// Bytes of source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 23;
/// Nesting of parentheses, calls, indices, template lists and right operands. Chains do not nest.
pub const MAX_EXPRESSION_DEPTH: u32 = 256;
/// Nesting of braces in a function. `else if` does not nest.
pub const MAX_STATEMENT_DEPTH: u32 = 127;
/// Nesting of composite types. SPIR-V allows 255 levels and as many indices in one access, and
/// lowering may wrap a type.
pub const MAX_TYPE_DEPTH: u8 = 250;
/// Members of a structure, which is also SPIR-V's limit.
pub const MAX_STRUCT_MEMBERS: usize = 16_383;
/// Parameters of a function, which is also SPIR-V's limit.
pub const MAX_PARAMETERS: usize = 255;
/// Members of a structure that an entry point takes or returns. Devices allow about 32.
pub const MAX_INTERFACE_MEMBERS: usize = 1023;
/// Interface members, summed over the parameters and results of all entry points.
pub const MAX_TOTAL_INTERFACE_MEMBERS: usize = 1 << 19;
/// Selector values of a `switch`, which is also SPIR-V's limit.
pub const MAX_SWITCH_SELECTORS: usize = 16_383;
/// Arguments of an array constructor.
pub const MAX_CONSTRUCTOR_ARGUMENTS: usize = 32_767;
/// Distinct subgroup matrix types. Reflection lists them for each entry point.
pub const MAX_SUBGROUP_MATRIX_TYPES: usize = 256;
/// Instructions that lowering may emit for each instruction of the checked module.
pub const EXPANSION_FACTOR: usize = 64;
/// Instructions that lowering may emit beyond [`EXPANSION_FACTOR`]. Together they bound function
/// specialization and member-wise copies.
pub const EXPANSION_INSTRUCTIONS: usize = 1 << 19;
/// Instructions that lowering may emit in total.
pub const MAX_INSTRUCTIONS: usize = 1 << 22;
/// Operands of all lowered instructions that have too many to store them inline.
pub const MAX_OPERANDS: usize = 1 << 24;
/// Bytes of debug names in a module. Names beyond the limit are omitted.
pub const MAX_DEBUG_NAME_BYTES: usize = 1 << 24;
/// Uses of one declaration by another, counted again for each entry point that reaches them.
pub const MAX_ENTRY_POINT_USES: usize = 1 << 22;
/// Distinct callees and variables of lowered functions, counted for each entry point that reaches
/// them, where `OpEntryPoint` has to list the variables.
pub const MAX_INTERFACE_STEPS: usize = 1 << 24;
/// Estimated bytes of the names and types that reflection repeats for each member and entry point.
pub const MAX_REFLECTION_BYTES: usize = 1 << 28;
/// Elements, at any depth, of the array and structure constants whose values reflection lists.
pub const MAX_REFLECTED_CONSTANT_NODES: usize = 1 << 18;
/// Sampling and buffer view usages, counted for each call that propagates those of a parameter
/// and for each entry point that reaches those of a variable.
pub const MAX_PASSED_USAGES: usize = 1 << 22;
/// Static uses, including the overrides that propagate through type aliases.
pub const MAX_STATIC_USES: usize = 1 << 24;
/// Steps of uniformity analysis. A store in nested loops is quadratic in their depth.
pub const MAX_UNIFORMITY_STEPS: usize = 1 << 25;
/// The WESL modules that one program refers to. [`MAX_SOURCE_BYTES`] limits their total size.
pub const MAX_MODULES: usize = 4096;
/// Segments of a WESL path.
pub const MAX_PATH_SEGMENTS: usize = 64;
/// The `public import`s between a use and its declaration.
pub const MAX_RE_EXPORT_DEPTH: usize = 256;
/// Errors reported in one run.
pub const MAX_ERRORS: usize = 100;

/// The limits that a shader within those above can still exceed.
// SPIR-V: Universal Limits
pub mod spirv {
    /// Words in one instruction.
    pub const MAX_INSTRUCTION_WORDS: usize = 65_535;
    /// Characters in a literal string, conservatively counted as bytes.
    pub const MAX_STRING_BYTES: usize = 65_535;
    /// One more than the highest id.
    pub const MAX_ID_BOUND: usize = 4_194_303;
    /// Nesting of selections and loops, where each `else if` counts.
    pub const MAX_CONTROL_FLOW_DEPTH: usize = 1023;
    pub const MAX_GLOBAL_VARIABLES: usize = 65_535;
    /// Variables in one function.
    pub const MAX_LOCAL_VARIABLES: usize = 524_287;
}
