//! Validates the resources of an entry point against a pipeline layout.

use super::layout::{
    BindingType, BufferType, LayoutEntry, PipelineLayout, SamplerType, StorageTextureAccess,
    TextureSampleType,
};
use super::rules::Allowance;
use super::{Validator, create_error, ensure};
use crate::reflection::{Access, Dimension, EntryPoint, Resource, ResourceKind, SampleType};
use crate::{Binding, Error, ExternalPlanes};
use std::fmt::{self, Display, Formatter};
use std::num::{NonZeroU32, NonZeroU64};

/// An entry point's use of one layout entry. It displays as the first clause of an error.
#[derive(Clone, Copy)]
pub(super) struct BindingUse<'a> {
    pub entry_point: &'a EntryPoint,
    pub resource: &'a Resource,
    pub binding: Binding,
    /// The type in a default layout, before sampled pairs are considered.
    pub ty: BindingType,
}

impl BindingUse<'_> {
    /// Returns the element count, if the resource is a binding array that has one.
    pub fn get_array_count(&self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.resource.array?.count?)
    }
}

impl Display for BindingUse<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { entry_point, resource, binding: Binding { group, binding }, .. } = self;
        let (entry_name, name) = (&entry_point.name, &resource.name);
        write!(f, "`{entry_name}` uses `{name}` at group {group}, binding {binding}")
    }
}

impl Validator {
    /// Validates the resources and the immediates of one entry point against `layout`.
    ///
    /// Validating a pipeline includes this.
    ///
    /// # Errors
    /// If `layout` has no matching entry for a resource, or too few bytes of immediate data.
    pub fn validate_bindings(
        &self,
        entry_point: &EntryPoint,
        layout: &PipelineLayout,
    ) -> Result<(), Error> {
        for used in self.list_binding_uses(entry_point) {
            let Some(entry) = layout.entries.get(&used.binding) else {
                return Err(create_error(format_args!("{used}, where the layout has no entry")));
            };
            self.check_binding(used, entry)?;
        }
        let (required_size, size) = (entry_point.push_constant_size, layout.immediate_size);
        ensure!(
            required_size <= size,
            "`{}` needs {required_size} bytes of immediate data{}, and the layout has {size}",
            entry_point.name,
            (entry_point.immediates.as_ref())
                .map_or(String::new(), |immediates| format!(" for `{}`", immediates.name))
        );
        self.check_filtering(entry_point, layout)
    }

    pub(super) fn list_binding_uses<'a>(
        &self,
        entry_point: &'a EntryPoint,
    ) -> impl Iterator<Item = BindingUse<'a>> {
        (entry_point.resources.iter())
            .flat_map(move |resource| self.list_resource_uses(entry_point, resource))
    }

    fn list_resource_uses<'a>(
        &self,
        entry_point: &'a EntryPoint,
        resource: &'a Resource,
    ) -> impl Iterator<Item = BindingUse<'a>> + use<'a> {
        let binding = if self.uses_emitted_bindings { resource.emitted } else { resource.declared };
        let bindings = match resource.kind {
            ResourceKind::ExternalTexture { plane1, plane2, params, layout, planes, .. }
                if self.uses_emitted_bindings =>
            {
                let plane_type = BindingType::Texture {
                    sample_type: TextureSampleType::UnfilterableFloat,
                    dimension: Dimension::D2,
                    multisampled: false,
                };
                let is_combined = planes == ExternalPlanes::YcbcrSampler;
                let own_type =
                    if is_combined { BindingType::CombinedImageSampler } else { plane_type };
                let params_type = create_buffer_type(BufferType::Uniform, layout.size());
                [
                    Some((binding, own_type)),
                    plane1.map(|binding| (binding, plane_type)),
                    plane2.map(|binding| (binding, plane_type)),
                    params.map(|binding| (binding, params_type)),
                ]
            }
            ref kind => [Some((binding, convert_resource_kind(kind))), None, None, None],
        };
        let create_use = move |(binding, ty)| BindingUse { entry_point, resource, binding, ty };
        bindings.into_iter().flatten().map(create_use)
    }

    // WebGPU: validating shader binding
    fn check_binding(&self, used: BindingUse<'_>, entry: &LayoutEntry) -> Result<(), Error> {
        let stage = used.entry_point.stage;
        ensure!(
            entry.visibility.contains(stage.into()),
            "{used}, where the layout's entry is not visible to the {stage} stage"
        );
        ensure!(
            self.is_compatible(entry.ty, used.ty),
            "{used}, as {}, but the layout has {}",
            describe_variable_type(used.ty),
            entry.ty
        );
        // VUID-VkGraphicsPipelineCreateInfo-layout-07991
        let required_count = used.get_array_count().map_or(1, NonZeroU32::get);
        let count = entry.count.map_or(1, NonZeroU32::get);
        ensure!(
            count >= required_count,
            "{used}, which has {required_count} elements, but the layout's entry has {count}"
        );
        if let (Some(size), Some(required_size)) = (entry.ty.min_size(), used.ty.min_size()) {
            ensure!(
                size >= required_size,
                "{used}, which needs {required_size} bytes, but the layout's minimum binding size \
                 is {size}"
            );
        }
        Ok(())
    }

    /// Compares everything except buffer sizes and filtering.
    fn is_compatible(&self, entry: BindingType, variable: BindingType) -> bool {
        use BindingType::{Buffer, Sampler, StorageTexture, Texture};
        use TextureSampleType::{Depth, Float, UnfilterableFloat};
        let allows_depth = self.rules.allows(Allowance::FloatVariableAtDepthEntry);
        match (entry, variable) {
            (Buffer { ty, .. }, Buffer { ty: variable_type, .. }) => ty == variable_type,
            (Sampler(SamplerType::NonFiltering), Sampler(SamplerType::Filtering)) => true,
            (
                Texture { sample_type: entry_type @ (Float | Depth), dimension, multisampled },
                Texture { sample_type: sample_type @ UnfilterableFloat, .. },
            ) => {
                (entry_type == Float || allows_depth)
                    && variable == Texture { sample_type, dimension, multisampled }
            }
            (
                StorageTexture { access: StorageTextureAccess::ReadWrite, format, dimension },
                StorageTexture { access: access @ StorageTextureAccess::WriteOnly, .. },
            ) => variable == StorageTexture { access, format, dimension },
            _ => entry == variable,
        }
    }

    fn check_filtering(
        &self,
        entry_point: &EntryPoint,
        layout: &PipelineLayout,
    ) -> Result<(), Error> {
        let list_entry_types = |resource| {
            let uses = self.list_resource_uses(entry_point, resource);
            uses.filter_map(|used| Some(layout.entries.get(&used.binding)?.ty))
        };
        for (texture, sampler) in list_sampled_pairs(entry_point) {
            if list_entry_types(sampler)
                .all(|ty| ty != BindingType::Sampler(SamplerType::Filtering))
            {
                continue;
            }
            for ty in list_entry_types(texture) {
                let BindingType::Texture { sample_type, .. } = ty else { continue };
                ensure!(
                    sample_type == TextureSampleType::Float
                        || sample_type == TextureSampleType::Depth
                            && self.rules.allows(Allowance::FilteredDepth),
                    "`{}` samples `{}` with `{}`, but the layout's sampler filters and its texture \
                     is not filterable: the sample type is {sample_type}",
                    entry_point.name,
                    texture.name,
                    sampler.name
                );
            }
        }
        Ok(())
    }
}

/// Returns each texture with a sampler that `entry_point` samples it with.
pub(super) fn list_sampled_pairs(
    entry_point: &EntryPoint,
) -> impl Iterator<Item = (&Resource, &Resource)> {
    let resources = &entry_point.resources;
    // `EntryPoint::resource` is a linear search, which would make this quadratic.
    let find_resource = |binding| {
        let index = resources.binary_search_by_key(&binding, |resource| resource.declared);
        resources.get(index.ok()?)
    };
    (entry_point.sampled_pairs.iter())
        .filter_map(move |pair| find_resource(pair.texture).zip(find_resource(pair.sampler)))
}

fn convert_resource_kind(kind: &ResourceKind) -> BindingType {
    match *kind {
        ResourceKind::UniformBuffer { min_size, .. } => {
            create_buffer_type(BufferType::Uniform, min_size)
        }
        ResourceKind::StorageBuffer { access: Access::Read, min_size, .. } => {
            create_buffer_type(BufferType::ReadOnlyStorage, min_size)
        }
        ResourceKind::StorageBuffer { min_size, .. } => {
            create_buffer_type(BufferType::Storage, min_size)
        }
        ResourceKind::Sampler { comparison: true } => BindingType::Sampler(SamplerType::Comparison),
        ResourceKind::Sampler { comparison: false } => BindingType::Sampler(SamplerType::Filtering),
        ResourceKind::Texture { dimension, sample_type, multisampled } => {
            let sample_type = match sample_type {
                SampleType::Float => TextureSampleType::UnfilterableFloat,
                SampleType::Sint => TextureSampleType::Sint,
                SampleType::Uint => TextureSampleType::Uint,
                SampleType::Depth => TextureSampleType::Depth,
            };
            BindingType::Texture { sample_type, dimension, multisampled }
        }
        ResourceKind::StorageTexture { dimension, format, access } => {
            let access = match access {
                Access::Read => StorageTextureAccess::ReadOnly,
                Access::Write => StorageTextureAccess::WriteOnly,
                Access::ReadWrite => StorageTextureAccess::ReadWrite,
                Access::Atomic => StorageTextureAccess::Atomic,
            };
            BindingType::StorageTexture { access, format: Some(format), dimension }
        }
        ResourceKind::ExternalTexture { .. } => BindingType::ExternalTexture,
        ResourceKind::AccelerationStructure { vertex_return } => {
            BindingType::AccelerationStructure { vertex_return }
        }
    }
}

fn create_buffer_type(ty: BufferType, min_size: u32) -> BindingType {
    BindingType::Buffer { ty, min_size: NonZeroU64::new(min_size.into()) }
}

/// Describes `ty` without its filtering, which a WGSL variable does not declare.
fn describe_variable_type(mut ty: BindingType) -> String {
    if ty == BindingType::Sampler(SamplerType::Filtering) {
        return "a non-comparison sampler".to_owned();
    }
    ty.promote_to_filterable();
    ty.to_string()
}
