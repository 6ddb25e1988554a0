//! Builds reflection from a checked module and the results of pipeline creation.

use super::dialect::{EvaluatedSizes, find_mapped_size, list_capabilities, reflect_binding_array};
use super::matrices::{MatrixAnalysis, compute_min_size};
use super::*;
use crate::{Dialect, Extension, Stage};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use wgslc_ir::{
    AddressSpace, ArraySize, CapabilityAnalysis, Io, Op, RootIdentifier, SamplerKind, ScalarKind,
    ScalarValue, StaticUse, TextureClass, TypeFlags, TypeId, Usage, Value,
};

impl Reflection {
    pub(crate) fn from_module(module: &ir::Module) -> Self {
        let (bindings, options) = (BindingMap::default(), ExternalTextureOptions::default());
        // If the binding numbers overflow, pipeline creation reports the error.
        let external =
            wgslc_lower::assign_external_bindings(module, &bindings, &options).unwrap_or_default();
        Reflector::new(module, &bindings, &external, &options, Device::default(), None)
            .reflect_module(0..module.entry_points.len())
    }

    /// Reflects `module` with the bindings of `options`, without compiling a pipeline.
    pub(crate) fn from_options(
        module: &ir::Module,
        options: &Options,
    ) -> Result<Self, ir::Diagnostic> {
        let Options { bindings, external_textures, device, .. } = options;
        let external = wgslc_lower::assign_external_bindings(module, bindings, external_textures)?;
        Ok(Reflector::new(module, bindings, &external, external_textures, *device, None)
            .reflect_module(0..module.entry_points.len()))
    }

    pub(super) fn from_pipeline(module: &ir::Module, pipeline: &PipelineInfo) -> Self {
        let first = pipeline.first_entry_point;
        let default_layout = ResourceLayout::default();
        let layout = pipeline.resources.as_deref().unwrap_or(&default_layout);
        let reflector = Reflector::new(
            module,
            &layout.bindings,
            &layout.external_textures,
            &layout.external_options,
            pipeline.device,
            Some(&pipeline.sizes),
        );
        let mut reflection = reflector.reflect_module(first..first + pipeline.workgroups.len());
        pipeline.sizes.update_meshes(&mut reflection);
        for (entry, workgroup) in reflection.entry_points.iter_mut().zip(&pipeline.workgroups) {
            if let Some(workgroup) = workgroup {
                entry.workgroup_size = workgroup.size;
                entry.subgroup_size = workgroup.subgroup_size;
                entry.workgroup_storage = workgroup.storage_bytes;
            }
        }
        for &(id, Specialization { id: value, is_set }) in &pipeline.specializations {
            let declared = &module.overrides[id];
            reflection.specialization_constants.push(SpecializationConstant {
                name: module.names[declared.name].to_owned(),
                id: value.into(),
                is_set_id: is_set.map(u32::from),
            });
        }
        reflection.specialization_constants.sort_by_key(|constant| constant.id);
        if let DepthRange::PushConstants { offset } = pipeline.depth_range {
            reflection.add_depth_range(offset);
        }
        if pipeline.rgba_view_of_bgra {
            reflection.replace_bgra_with_rgba();
        }
        reflection.capabilities =
            pipeline.capabilities.iter().map(|capability| format!("{capability:?}")).collect();
        reflection.extensions = pipeline.extensions.iter().map(|&name| name.into()).collect();
        reflection
    }

    fn add_depth_range(&mut self, offset: u32) {
        let is_depth = |output: &Varying| {
            matches!(output.slot, Slot::Builtin { value: BuiltinValue::FragDepth, .. })
        };
        let get_immediate_name = |entry: &EntryPoint| {
            entry.immediates.as_ref().map(|immediates| immediates.name.clone())
        };
        let mut extended_blocks = BTreeSet::new();
        for entry in self.entry_points.iter_mut().filter(|entry| entry.outputs.iter().any(is_depth))
        {
            entry.depth_range_offset = Some(offset);
            extended_blocks.extend(get_immediate_name(entry));
        }
        // The range extends the immediate's block, for every entry point that uses that block.
        for entry in &mut self.entry_points {
            let shares_block =
                get_immediate_name(entry).is_some_and(|name| extended_blocks.contains(&name));
            if entry.depth_range_offset.is_some() || shares_block {
                entry.push_constant_size = offset + size_of::<[f32; 2]>() as u32;
            }
        }
    }

    fn replace_bgra_with_rgba(&mut self) {
        let used = self.entry_points.iter_mut().flat_map(|entry| &mut entry.resources);
        for resource in used.chain(&mut self.resources) {
            if let ResourceKind::StorageTexture {
                format: format @ TexelFormat::Bgra8Unorm, ..
            } = &mut resource.kind
            {
                *format = TexelFormat::Rgba8Unorm;
            }
        }
    }
}

pub(super) fn get_fixed_count(count: ArraySize) -> Option<u32> {
    if let ArraySize::Fixed(count) = count { Some(count) } else { None }
}

pub(super) struct Reflector<'a> {
    pub(super) module: &'a ir::Module,
    bindings: &'a BindingMap,
    external: &'a BTreeMap<GlobalId, ExternalDescriptors>,
    external_options: &'a ExternalTextureOptions,
    sizes: Option<&'a EvaluatedSizes>,
    usages: ir::Usages,
    /// In ascending order.
    word_backed_globals: Vec<GlobalId>,
}

impl<'a> Reflector<'a> {
    fn new(
        module: &'a ir::Module,
        bindings: &'a BindingMap,
        external: &'a BTreeMap<GlobalId, ExternalDescriptors>,
        external_options: &'a ExternalTextureOptions,
        device: Device,
        sizes: Option<&'a EvaluatedSizes>,
    ) -> Self {
        // Every usage involves a sampler, a buffer or a subgroup matrix, which many shaders lack.
        let has_usages = module.types.has_subgroup_matrix()
            || module.globals.as_slice().iter().any(|global| {
                let ty = module.types.get(module.types.strip_binding_array(global.ty));
                matches!(ty, ir::Type::Sampler(_) | ir::Type::Buffer(_))
            });
        let usages = match has_usages {
            true => ir::collect_usages(module).expect("the front end enforces this limit"),
            false => ir::Usages::from_elem(module.functions.len(), Vec::new()),
        };
        let mut backing = WordBacking::new(device);
        let word_backed_globals = (module.globals.ids())
            .filter(|&id| backing.is_word_backed(&module.types, &module.globals[id]))
            .collect();
        Self { module, bindings, external, external_options, sizes, usages, word_backed_globals }
    }

    fn reflect_module(&self, entry_point_indices: Range<usize>) -> Reflection {
        let module = self.module;
        let analysis =
            (module.features.dialect != Dialect::Webgpu).then(|| CapabilityAnalysis::new(module));
        let matrices = (analysis.as_ref())
            .filter(|analysis| analysis.module_capabilities().has(ir::Capability::SubgroupMatrix))
            .map(|_| MatrixAnalysis::new(module));
        let mut uses = StaticUse::default();
        let mut overrides = module.overrides.as_slice().to_vec();
        overrides.sort_by_key(|declaration| declaration.span);
        Reflection {
            entry_points: entry_point_indices
                .map(|index| {
                    let entry = &module.entry_points[index];
                    let mut reflected = self.reflect_entry_point(entry, &mut uses);
                    if let Some(analysis) = &analysis {
                        reflected.required_capabilities =
                            list_capabilities(analysis.entry_point_capabilities(index));
                        self.add_stage_attributes(&mut reflected, entry, &uses);
                    }
                    if let Some(matrices) = &matrices {
                        matrices.add_matrices(&mut reflected, &uses);
                    }
                    reflected
                })
                .collect(),
            resources: self
                .reflect_resources(module.globals.ids(), self.usages.as_slice().iter().flatten()),
            overrides: overrides
                .iter()
                .filter_map(|declaration| self.reflect_override(declaration))
                .collect(),
            structs: self.reflect_structs(),
            constants: self.reflect_constants(),
            enabled: module.enabled_extensions.iter().copied().map(Extension::from_ir).collect(),
            required_capabilities: analysis
                .map_or(Vec::new(), |analysis| list_capabilities(analysis.module_capabilities())),
            specialization_constants: Vec::new(),
            capabilities: Vec::new(),
            extensions: Vec::new(),
        }
    }

    pub(super) fn get_name(&self, name: ir::Name) -> String {
        self.module.names[name].to_owned()
    }

    fn get_constant(&self, value: Value) -> Option<ScalarValue> {
        self.module.constants.scalar_value(value.as_const()?)
    }

    fn reflect_entry_point(&self, entry: &ir::EntryPoint, uses: &mut StaticUse) -> EntryPoint {
        let module = self.module;
        let function = &module.functions[entry.function];
        uses.collect(module, entry.function);
        let list_globals_in = |space| {
            uses.globals().map(|id| &module.globals[id]).filter(move |global| global.space == space)
        };
        let get_size = |value| self.get_constant(value)?.as_integer()?.try_into().ok();
        let get_workgroup_bytes = |global: &ir::Global| {
            let is_known = !module.types.flags(global.ty).contains(TypeFlags::OVERRIDE_SIZED);
            is_known.then(|| u64::from(module.types.layout(global.ty).size).next_multiple_of(16))
        };
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.append_varyings(&mut outputs, "", function.return_type, entry.result_io);
        for (parameter, &io) in module.parameters(entry.function).zip(&entry.parameter_io) {
            if let ir::Inst { op: Op::Param(name), ty, .. } = module.code[parameter] {
                self.append_varyings(&mut inputs, &module.names[name], ty, io);
            }
        }
        let mut overrides: Vec<_> = uses.overrides().map(|id| &module.overrides[id]).collect();
        overrides.sort_by_key(|declaration| declaration.span);
        let mut usages: Vec<_> =
            uses.functions().flat_map(|id| &self.usages[id]).copied().collect();
        usages.sort_unstable();
        usages.dedup();
        let mut sampled_pairs: Vec<_> =
            usages.iter().filter_map(|&usage| self.reflect_sampled_pair(usage)).collect();
        sampled_pairs.sort();
        let immediates = list_globals_in(AddressSpace::Immediate).find_map(|global| {
            let size = module.types.layout(global.ty).size;
            Some(Immediates {
                name: self.get_name(global.name),
                size,
                ty: self.reflect_type(global.ty)?,
            })
        });
        EntryPoint {
            name: self.get_name(function.name),
            stage: Stage::from_ir(entry.stage),
            workgroup_size: (entry.workgroup_size)
                .and_then(|[x, y, z]| Some([get_size(x)?, get_size(y)?, get_size(z)?])),
            subgroup_size: entry.subgroup_size.and_then(get_size),
            workgroup_storage: (list_globals_in(AddressSpace::Workgroup).map(get_workgroup_bytes))
                .sum::<Option<u64>>()
                .filter(|_| entry.workgroup_size.is_some()),
            inputs,
            outputs,
            resources: self.reflect_resources(uses.globals(), usages.iter()),
            sampled_pairs,
            push_constant_size: immediates
                .as_ref()
                .map_or(0, |immediates| immediates.size.saturating_add(3) & !3),
            immediates,
            depth_range_offset: None,
            overrides: overrides
                .iter()
                .map(|declaration| self.get_name(declaration.name))
                .collect(),
            required_capabilities: Vec::new(),
            early_depth_test: None,
            mesh: None,
            task_payload: None,
            incoming_ray_payload: None,
            ray_payloads: Vec::new(),
            subgroup_matrices: Vec::new(),
            matrix_multiplications: Vec::new(),
        }
    }

    /// Reflects a parameter or a result, or its members if it is a structure.
    pub(super) fn append_varyings(
        &self,
        varyings: &mut Vec<Varying>,
        name: &str,
        ty: TypeId,
        io: Option<Io>,
    ) {
        let members = self.module.types.members(ty).iter();
        varyings.reserve(members.len());
        let member_varyings =
            members.map(|member| (&self.module.names[member.name], member.ty, member.io));
        let reflected = member_varyings.chain([(name, ty, io)]).filter_map(|(name, ty, io)| {
            let slot = match io? {
                Io::Builtin { value, invariant, depth_mode } => Slot::Builtin {
                    value: BuiltinValue::from_ir(value),
                    invariant,
                    depth_mode: depth_mode.map(DepthMode::from_ir),
                },
                Io::Location { location, blend_src, interpolation, sampling, per_primitive } => {
                    Slot::Location {
                        location,
                        blend_src,
                        interpolation: Interpolation::from_ir(interpolation),
                        sampling: Sampling::from_ir(sampling),
                        per_primitive,
                    }
                }
                Io::PointSize => return None,
            };
            Some(Varying { name: name.to_owned(), ty: self.reflect_type(ty)?, slot })
        });
        varyings.extend(reflected);
    }

    fn reflect_sampled_pair(&self, usage: Usage) -> Option<SampledPair> {
        let Usage::Sampled {
            texture: RootIdentifier::Global(texture),
            sampler: RootIdentifier::Global(sampler),
        } = usage
        else {
            return None;
        };
        let globals = &self.module.globals;
        Some(SampledPair { texture: globals[texture].binding?, sampler: globals[sampler].binding? })
    }

    fn reflect_resources<'u>(
        &self,
        globals: impl Iterator<Item = GlobalId>,
        usages: impl Iterator<Item = &'u Usage>,
    ) -> Vec<Resource> {
        let mut max_view_sizes = BTreeMap::new();
        for usage in usages {
            if let &Usage::Viewed { buffer: RootIdentifier::Global(id), bytes } = usage {
                let max_size = max_view_sizes.entry(id).or_insert(0);
                *max_size = bytes.max(*max_size);
            }
        }
        let reflected = globals.filter_map(|id| {
            let global = &self.module.globals[id];
            let declared = global.binding?;
            let emitted = self.bindings.emitted(declared);
            let kind =
                self.reflect_resource_kind(id, max_view_sizes.get(&id).copied().unwrap_or(0))?;
            let array = reflect_binding_array(&self.module.types, global.ty).map(|array| {
                let evaluated = || self.sizes?.get_binding_array(global);
                find_mapped_size(self.bindings, declared).or_else(evaluated).unwrap_or(array)
            });
            Some(Resource { name: self.get_name(global.name), declared, emitted, kind, array })
        });
        let mut resources: Vec<_> = reflected.collect();
        resources.sort_by_key(|resource| resource.declared);
        resources
    }

    fn reflect_resource_kind(&self, id: GlobalId, max_view_size: u32) -> Option<ResourceKind> {
        let ir::Global { ty, space, access, .. } = self.module.globals[id];
        let ty = self.module.types.strip_binding_array(ty);
        let mut min_size = match self.module.types.get(ty) {
            ir::Type::AccelerationStructure { vertex_return } => {
                return Some(ResourceKind::AccelerationStructure { vertex_return });
            }
            ir::Type::Texture(texture) => return Some(self.reflect_texture(id, texture)),
            ir::Type::Sampler(kind) => {
                return Some(ResourceKind::Sampler { comparison: kind == SamplerKind::Comparison });
            }
            ir::Type::Buffer(ArraySize::Runtime) => max_view_size,
            _ => compute_min_size(&self.module.types, ty, max_view_size),
        };
        // The last `f16` is accessed through its whole word.
        if self.word_backed_globals.binary_search(&id).is_ok() {
            min_size = min_size.checked_next_multiple_of(4).unwrap_or(u32::MAX);
        }
        let ty = self.reflect_type(ty)?;
        Some(match space {
            AddressSpace::Uniform => ResourceKind::UniformBuffer { min_size, ty },
            AddressSpace::Storage => {
                ResourceKind::StorageBuffer { access: Access::from_ir(access), min_size, ty }
            }
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::Workgroup
            | AddressSpace::Immediate
            | AddressSpace::Handle
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::TaskPayload
            | AddressSpace::RayPayload
            | AddressSpace::IncomingRayPayload
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => return None,
        })
    }

    fn reflect_texture(&self, id: GlobalId, texture: ir::Texture) -> ResourceKind {
        let ir::Texture { dimension, class } = texture;
        let dimension = Dimension::from_ir(dimension);
        let sample_type = match (class, class.scalar().kind()) {
            (TextureClass::Storage(format, access), _) => {
                let (format, access) = (TexelFormat::from_ir(format), Access::from_ir(access));
                return ResourceKind::StorageTexture { dimension, format, access };
            }
            (TextureClass::External, _) => return self.reflect_external_texture(id),
            _ if class.is_depth() => SampleType::Depth,
            (_, ScalarKind::Signed) => SampleType::Sint,
            (_, ScalarKind::Unsigned) => SampleType::Uint,
            (_, ScalarKind::Float) => SampleType::Float,
            (_, ScalarKind::Bool) => unreachable!("the checker rejects `bool` as a sampled type"),
        };
        ResourceKind::Texture { dimension, sample_type, multisampled: class.is_multisampled() }
    }

    fn reflect_external_texture(&self, id: GlobalId) -> ResourceKind {
        let (options, descriptors) = (self.external_options, self.external.get(&id));
        let declared = self.module.globals[id].binding;
        ResourceKind::ExternalTexture {
            plane1: descriptors.and_then(|descriptors| descriptors.plane1),
            plane2: descriptors.and_then(|descriptors| descriptors.plane2),
            params: descriptors.map(|descriptors| descriptors.params),
            layout: options.layout,
            planes: declared.map_or(options.planes, |declared| options.get_planes(declared)),
            skip_color_conversion: options.skip_color_conversion,
        }
    }

    fn reflect_override(&self, declaration: &ir::Override) -> Option<Override> {
        let default = declaration.default.and_then(|value| match self.get_constant(value)? {
            ScalarValue::Bool(value) => Some(value.into()),
            number => number.as_float().or(number.as_i128().map(|value| value as f64)),
        });
        Some(Override {
            name: self.get_name(declaration.name),
            id: declaration.id,
            ty: Scalar::from_ir(declaration.ty.scalar()?),
            required: declaration.default.is_none(),
            default,
        })
    }

    fn reflect_structs(&self) -> Vec<Struct> {
        let types = &self.module.types;
        let reflect_struct = |ty| {
            let mut members = Vec::with_capacity(types.members(ty).len());
            members.extend(types.members(ty).iter().filter_map(|member| {
                let (name, ty) = (self.get_name(member.name), self.reflect_type(member.ty)?);
                Some(Member { name, offset: member.offset, size: member.layout.size, ty })
            }));
            let ir::Layout { size, align } = types.layout(ty);
            let name = self.get_name(types.as_struct(ty)?.name);
            let host_shareable = types.flags(ty).is_host_shareable();
            Some(Struct { name, size, align, members, host_shareable })
        };
        self.module.collect_reflected_structs().into_iter().filter_map(reflect_struct).collect()
    }

    /// Returns `None` for a type that reflection omits. The recursion depth is the array depth.
    pub(super) fn reflect_type(&self, ty: TypeId) -> Option<Type> {
        let types = &self.module.types;
        Some(match types.get(ty) {
            ir::Type::Scalar(scalar) => Type::Scalar { scalar: Scalar::from_ir(scalar) },
            ir::Type::Atomic(scalar) => Type::Atomic { scalar: Scalar::from_ir(scalar) },
            ir::Type::Vector { scalar, component_count } => {
                Type::Vector { scalar: Scalar::from_ir(scalar), lanes: component_count }
            }
            ir::Type::Matrix { scalar, columns, rows } => Type::Matrix {
                scalar: Scalar::from_ir(scalar),
                columns,
                rows,
                stride: types.element_offset(ty, 1),
            },
            ir::Type::Array { element, count, .. } => Type::Array {
                element: Box::new(self.reflect_type(element)?),
                count: get_fixed_count(count),
                stride: types.element_offset(ty, 1),
            },
            ir::Type::Struct(_) => Type::Struct { name: self.get_name(types.as_struct(ty)?.name) },
            ir::Type::Buffer(count) => Type::Buffer { size: get_fixed_count(count) },
            ir::Type::Void
            | ir::Type::Invalid
            | ir::Type::Pointer { .. }
            | ir::Type::Sampler(_)
            | ir::Type::Texture(_)
            | ir::Type::BindingArray { .. }
            | ir::Type::AccelerationStructure { .. }
            | ir::Type::RayQuery { .. }
            | ir::Type::SubgroupMatrix(_)
            | ir::Type::HitObject => return None,
        })
    }
}
