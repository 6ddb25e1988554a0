//! Lowering from the checked IR, which has WGSL's semantics, to the lowered IR, which has Vulkan's.
//!
//! One pass (`function`) translates what the selected entry points reach into a new module. Every
//! component emits through the `builder`, which folds and value-numbers instructions. Pointers are
//! symbolic access paths (`memory`) until a load or a store. Dead code elimination, the
//! optimizer and the driver workarounds then run over its output.

#![forbid(unsafe_code)]

mod bindings;
mod builder;
mod callees;
mod dead_code;
mod effects;
mod entry;
mod external_options;
mod function;
mod globals;
mod liveness;
mod memory;
mod optimize;
mod options;
mod overrides;
mod polyfill;
mod ray;
mod scalar_widths;
mod small_map;
mod subgroup_matrix;
mod target;
mod texture;
mod workarounds;

pub use bindings::{ExternalDescriptors, assign_external_bindings};
pub use external_options::*;
pub use globals::WordBacking;
pub use options::*;
pub use overrides::{HostInterface, Specialization, evaluate_host_interface};
pub use workarounds::{Driver, OperatingSystem, Workarounds};

use function::FunctionLowering;
use wgslc_ir::{
    Diagnostic, EntryPoint, GlobalId, LazyBTreeMap, Module, OverrideId, SpirvVersion, StaticUse,
};

/// A lowered module, with the reflection data that the checked module does not determine.
#[derive(Clone, Debug)]
pub struct Lowered {
    pub module: Module,
    /// The SPIR-V version to emit, which is never `Auto`.
    pub version: SpirvVersion,
    /// The run-time checks that `options` asks for and that cannot be emitted, and the matrix
    /// accesses that are misaligned.
    pub warnings: Vec<Diagnostic>,
    /// Keyed by id in the checked module. Empty unless an external texture was emitted.
    pub external_textures: LazyBTreeMap<GlobalId, ExternalDescriptors>,
    /// One for each selected entry point, in order.
    pub workgroups: Workgroups,
    /// Each override that became a specialization constant, by its id in the checked module.
    pub specializations: Vec<(OverrideId, Specialization)>,
}

pub type Workgroups = smallvec::SmallVec<[Option<Workgroup>; 2]>;

/// The workgroup of an entry point, after override evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workgroup {
    /// `None` if it depends on a specialization constant.
    pub size: Option<[u32; 3]>,
    /// From `@subgroup_size`.
    pub subgroup_size: Option<u32>,
    /// The bytes that count against `maxComputeWorkgroupStorageSize`, or `None` if they depend on a
    /// specialization constant.
    pub storage_bytes: Option<u64>,
}

/// Lowers the entry points that `options` selects. An error is a pipeline-creation error.
pub fn lower_module(source: &Module, options: &Options) -> Result<Lowered, Diagnostic> {
    let entry_points = select_entry_points(source, options)?;
    let (resolved, version) = target::resolve_options(source, entry_points, options)?;
    let options = resolved.as_deref().unwrap_or(options);
    let mut lowering = FunctionLowering::new(source, entry_points, options);
    lowering.b.preserves_variables = options.debug_info;
    lowering.operands.overrides.intern_provided_values(&mut lowering.b.module.constants)?;
    let mut depth_ranges = entry::DepthRanges::new(options.depth_range);
    let mut uses = StaticUse::default();
    for entry in entry_points {
        lowering.propagate_flags(entry, &mut uses);
        depth_ranges.declare_range(&mut lowering, entry, &mut uses)?;
    }
    lowering.b.module.entry_points = Vec::with_capacity(entry_points.len());
    let mut workgroups = Workgroups::new();
    for entry in entry_points {
        workgroups.push(entry::lower_entry_point(&mut lowering, entry, &depth_ranges, &mut uses)?);
    }
    if entry_points.is_empty() {
        entry::add_placeholder_entry_point(&mut lowering)?;
    }
    entry::check_workgroup_size_conflict(&lowering.b.module, options.version)?;
    lowering.lower_callees()?;
    if !lowering.index_tables.is_empty() {
        subgroup_matrix::initialize_index_tables(&mut lowering, &mut workgroups)?;
    }

    let b = &mut lowering.b;
    dead_code::eliminate_dead_code(b);
    if options.optimize {
        optimize::optimize_module(b, options.safety)?;
    }
    workarounds::apply_workarounds(b, options.workarounds)?;
    if version >= SpirvVersion::V1_4 || !lowering.subgroup_inputs.is_empty() {
        entry::complete_interfaces(&mut b.module, version)?;
    }
    let warnings = lowering.collect_warnings();
    if options.optimize {
        optimize::shrink_module(&mut lowering.b);
    }
    Ok(Lowered {
        warnings,
        module: lowering.b.module,
        version,
        external_textures: lowering.textures.external_bindings,
        workgroups,
        specializations: lowering.operands.overrides.take_specializations(),
    })
}

fn select_entry_points<'a>(
    source: &'a Module,
    options: &Options,
) -> Result<&'a [EntryPoint], Diagnostic> {
    let Some(requested) = &options.entry_point else { return Ok(&source.entry_points) };
    let get_name = |entry: &EntryPoint| &source.names[source.functions[entry.function].name];
    match source.entry_points.iter().find(|entry| get_name(entry) == requested) {
        Some(entry) => Ok(std::slice::from_ref(entry)),
        None => Err(Diagnostic::error(None, format!("there is no entry point `{requested}`"))
            .with_note(format_candidates(
                "entry points",
                source.entry_points.iter().map(get_name),
            ))),
    }
}

/// Lists the `names` of the shader's declarations of one `kind`, for an error about an unknown name.
#[cold]
fn format_candidates(
    kind: &str,
    names: impl ExactSizeIterator<Item = impl std::fmt::Display>,
) -> String {
    const MAX_LISTED: usize = 20;
    let count = names.len();
    let list =
        names.take(MAX_LISTED).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    match count {
        0 => format!("the shader has no {kind}"),
        1..=MAX_LISTED => format!("the shader's {kind} are: {list}"),
        _ => format!("the shader's {kind} are: {list}, and {} more", count - MAX_LISTED),
    }
}
