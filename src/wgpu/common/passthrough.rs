//! Passthrough modules, with the binding numbers that wgpu assigns to a layout in Vulkan.
//!
//! wgpu-core sorts a group's entries by number (`EntryMap::from_entries`), and wgpu-hal then counts
//! them from zero (`create_bind_group_layout`). It renumbers only the shaders that it compiles.

use super::convert::export_stages;
use super::debug_info::{remove_unsupported_debug_info, restrict_debug_level};
use super::layout::create_unlimited_validator;
use super::stage::get_min_version;
use super::{Layout, wgpu};
use crate::{Binding, Error, Options, Output, SpirvVersion, Stage};
use spirv::{Capability, Decoration, ExecutionModel, Op};
use std::collections::BTreeMap;
use wgpu::{BindingType, PassthroughShaderEntryPoint, ShaderStages};

pub(super) const HEADER_WORDS: usize = 5;

/// The argument of `wgpu::Device::create_shader_module_passthrough`.
///
/// # Safety contract
///
/// wgpu checks nothing about a passthrough module, which is why creating one is `unsafe`. The
/// module is sound if all of the following hold. [`wrap_instance`](crate::wgpu::wrap_instance) and
/// [`create_compute_pipeline`](super::create_compute_pipeline) need none of them from the caller.
///
/// - The device is Vulkan 1.1 or later, and supports the SPIR-V version. It has the
///   [`required_features`](super::required_features) and those of [`Options::device`].
/// - Each pipeline's layout has exactly the entries of the [`Layout`] that created the descriptor.
///   Any other entry, used or not, changes the Vulkan binding numbers.
/// - Each pipeline passes [`Validator`](crate::validation::Validator), with the device's limits and
///   `with_emitted_bindings`. That covers stages, varyings, targets and workgroup sizes.
/// - Each draw and dispatch meets the [`Requirements`](crate::validation::Requirements) that this
///   validation returns: buffer sizes and immediate data.
/// - A module that has a subgroup matrix is SPIR-V 1.6, and its entry points pass the validation of
///   [`query_matrix_support`](super::query_matrix_support).
/// - No [`Safety`](crate::Safety) check that the shader needs is disabled.
///
/// wgpu ignores a pipeline's `compilation_options` for such a module, and cannot derive its layout.
pub type Descriptor = wgpu::ShaderModuleDescriptorPassthrough<'static>;

/// A compiled pipeline, with the layout that its entry points share.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    /// The SPIR-V, whose binding numbers are valid only for `layout`.
    pub descriptor: Descriptor,
    /// An entry for each binding that an entry point uses.
    pub layout: Layout,
    /// The reflection and the warnings, and the words before they were renumbered.
    pub output: Output,
}

/// Compiles `source`, and derives its layout as WebGPU's `layout: "auto"` does.
/// [`Descriptor`] has the conditions for using the result. With a subgroup matrix, the automatic
/// SPIR-V version is 1.6. Unless `options` selects that version, `debug_info` gives only lines.
///
/// # Errors
/// Those of [`crate::compile`] and [`Layout::of`].
pub fn compile(source: &str, options: &Options) -> Result<Shader, Error> {
    let options = &*restrict_debug_level(options);
    let mut output = crate::compile(source, options)?;
    if options.version == SpirvVersion::Auto
        && let Some(version) = output.reflection.entry_points.iter().find_map(get_min_version)
    {
        output = crate::compile(source, &Options { version, ..options.clone() })?;
    }
    let layout = Layout::of(&output.reflection.entry_points)?;
    Ok(Shader { descriptor: layout.descriptor(&output)?, layout, output })
}

impl Layout {
    /// Returns the descriptor of `output`, for pipelines that have this layout.
    ///
    /// # Errors
    /// If the layout is incompatible with one of its entry points, by WebGPU's rules.
    pub fn descriptor(&self, output: &Output) -> Result<Descriptor, Error> {
        let (validator, layout) = (create_unlimited_validator(), self.import());
        for entry_point in &output.reflection.entry_points {
            validator.validate_bindings(entry_point, &layout)?;
        }
        self.unchecked_descriptor(output.words.clone(), ShaderStages::all())
    }

    /// Returns the descriptor of `words` that have no reflection, such as those of a `.spv` file.
    /// It exposes the entry points of `stages`, and assumes that the layout is compatible.
    ///
    /// # Errors
    /// If the words are not a SPIR-V module.
    pub fn unchecked_descriptor(
        &self,
        mut words: Vec<u32>,
        stages: ShaderStages,
    ) -> Result<Descriptor, Error> {
        let interface = Interface::parse(&words, stages)
            .ok_or_else(|| Error::from_message("the words are not a SPIR-V module".into()))?;
        for (variable, position) in interface.binding_positions {
            if let Some(&group) = interface.groups.get(&variable) {
                words[position] =
                    self.compute_vulkan_binding(Binding { group, binding: words[position] });
            }
        }
        remove_storage_image_indexing_capability(&mut words);
        remove_unsupported_debug_info(&mut words);
        // Only Metal reads the size.
        let describe_entry_point = |name: String| PassthroughShaderEntryPoint {
            name: name.into(),
            workgroup_size: (1, 1, 1),
        };
        let entry_points = interface.entry_points.into_iter().map(describe_entry_point).collect();
        Ok(Descriptor { entry_points, spirv: Some(words.into()), ..Descriptor::default() })
    }

    /// A `slot` that the layout lacks is numbered after all entries, so that it aliases none.
    fn compute_vulkan_binding(&self, slot: Binding) -> u32 {
        let is_absent = self.entry(slot).is_none();
        let entries = self.groups.get(&slot.group).into_iter().flatten();
        let preceding = entries.filter(|entry| is_absent || entry.binding < slot.binding);
        // wgpu's own kind of external texture has three planes and a parameter buffer.
        preceding.map(|entry| if entry.ty == BindingType::ExternalTexture { 4 } else { 1 }).sum()
    }
}

/// wgpu offers arrays of storage textures, but never enables the Vulkan feature of this capability.
/// naga's modules do not declare it either.
fn remove_storage_image_indexing_capability(words: &mut Vec<u32>) {
    const OPCODE: u32 = 2 << 16 | Op::Capability as u32;
    let instructions = words[HEADER_WORDS..].as_chunks().0.iter();
    let position = instructions
        .take_while(|&&[opcode, _]| opcode == OPCODE)
        .position(|&[_, operand]| operand == Capability::StorageImageArrayDynamicIndexing as u32);
    if let Some(start) = position.map(|index| HEADER_WORDS + 2 * index) {
        words.drain(start..start + 2);
    }
}

/// The entry points and binding decorations of a module. The maps are keyed by variable id.
#[derive(Default)]
struct Interface {
    entry_points: Vec<String>,
    groups: BTreeMap<u32, u32>,
    /// The word index of each binding number.
    binding_positions: BTreeMap<u32, usize>,
}

impl Interface {
    fn parse(words: &[u32], stages: ShaderStages) -> Option<Self> {
        if *words.first()? != spirv::MAGIC_NUMBER {
            return None;
        }
        let mut interface = Self::default();
        let mut start = HEADER_WORDS;
        loop {
            let first = *words.get(start)?;
            let end = start + (first >> 16) as usize;
            match (Op::from_u32(first & 0xffff), words.get(start + 1..end)?) {
                (Some(Op::Function), _) => return Some(interface),
                (Some(Op::EntryPoint), &[model, _, ref name @ ..])
                    if stages.intersects(convert_execution_model(model)) =>
                {
                    let bytes = name.iter().flat_map(|word| word.to_le_bytes());
                    let name = String::from_utf8(bytes.take_while(|&byte| byte != 0).collect());
                    interface.entry_points.push(name.ok()?);
                }
                (Some(Op::Decorate), &[variable, decoration, value]) => {
                    match Decoration::from_u32(decoration) {
                        Some(Decoration::DescriptorSet) => {
                            interface.groups.insert(variable, value);
                        }
                        Some(Decoration::Binding) => {
                            interface.binding_positions.insert(variable, end - 1);
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
            start = end;
        }
    }
}

/// Returns no stage for an execution model that wgslc never emits.
fn convert_execution_model(word: u32) -> ShaderStages {
    let get_model = |stage| match stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Fragment => ExecutionModel::Fragment,
        Stage::Compute => ExecutionModel::GLCompute,
        Stage::Task => ExecutionModel::TaskEXT,
        Stage::Mesh => ExecutionModel::MeshEXT,
        Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
        Stage::AnyHit => ExecutionModel::AnyHitKHR,
        Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
        Stage::Miss => ExecutionModel::MissKHR,
    };
    let stage = Stage::ALL.iter().copied().find(|&stage| get_model(stage) as u32 == word);
    stage.map_or(ShaderStages::NONE, |stage| export_stages(stage.into()))
}
