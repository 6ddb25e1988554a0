//! Derives the layout of a pipeline that has `layout: "auto"`.

use super::bindings::list_sampled_pairs;
use super::layout::{
    BindingType, LayoutEntry, PipelineLayout, SamplerType, StorageTextureAccess, TextureSampleType,
};
use super::rules::Allowance;
use super::{Validator, ensure};
use crate::Error;
use crate::reflection::{EntryPoint, ResourceKind, SampleType};
use std::collections::BTreeSet;

impl Validator {
    /// Returns WebGPU's default pipeline layout for `entry_points`, which may be from different
    /// modules. The pipeline must then be validated with it, as with any other layout.
    ///
    /// # Errors
    /// If they have incompatible resources at one binding, or if a group index or the size of
    /// their immediates exceeds its limit.
    pub fn derive_layout<'a>(
        &self,
        entry_points: impl IntoIterator<Item = &'a EntryPoint>,
    ) -> Result<PipelineLayout, Error> {
        let mut layout = PipelineLayout::default();
        for entry_point in entry_points {
            let (size, limit) = (entry_point.push_constant_size, self.limits.max_immediate_size);
            ensure!(
                size <= limit,
                "`{}` needs {size} bytes of immediate data, but `max_immediate_size` is {limit}",
                entry_point.name
            );
            layout.immediate_size = layout.immediate_size.max(size);
            self.add_entries(entry_point, &mut layout)?;
        }
        Ok(layout)
    }

    fn add_entries(
        &self,
        entry_point: &EntryPoint,
        layout: &mut PipelineLayout,
    ) -> Result<(), Error> {
        let (mut sampled_textures, mut integer_samplers) = (BTreeSet::new(), BTreeSet::new());
        for (texture, sampler) in list_sampled_pairs(entry_point) {
            use SampleType::{Sint, Uint};
            sampled_textures.insert(texture.declared);
            // wgpu derives a filtering sampler here, but Vulkan forbids binding one that does
            // filter (VUID-vkCmdDraw-magFilter-04553).
            if matches!(texture.kind, ResourceKind::Texture { sample_type: Sint | Uint, .. })
                && self.rules.allows(Allowance::DerivedIntegerGather)
            {
                integer_samplers.insert(sampler.declared);
            }
        }
        let (visibility, limit) = (entry_point.stage.into(), self.limits.max_bind_groups);
        for used in self.list_binding_uses(entry_point) {
            ensure!(used.binding.group < limit, "{used}, but `max_bind_groups` is {limit}");
            let mut ty = used.ty;
            if sampled_textures.contains(&used.resource.declared) {
                ty.promote_to_filterable();
            }
            if integer_samplers.contains(&used.resource.declared) {
                ty = BindingType::Sampler(SamplerType::NonFiltering);
            }
            let entry = layout.entries.entry(used.binding);
            let entry = entry.or_insert(LayoutEntry::new(visibility, ty));
            let (previous, merged) = (entry.ty, self.merge_types(entry.ty, ty));
            ensure!(
                merged.is_some(),
                "{used}, as {}, but another stage uses that binding as {}, so no default layout \
                 exists",
                describe_sized_type(ty),
                describe_sized_type(previous)
            );
            entry.ty = merged.unwrap_or(previous);
            entry.visibility |= visibility;
            if self.rules.allows(Allowance::DerivedArrayCount) {
                entry.count = entry.count.max(used.get_array_count());
            }
        }
        Ok(())
    }

    /// Returns the type that serves both `first` and `second`, if the rules allow one.
    fn merge_types(&self, mut first: BindingType, mut second: BindingType) -> Option<BindingType> {
        use BindingType::{Buffer, Sampler, StorageTexture, Texture};
        use SamplerType::{Filtering, NonFiltering};
        use StorageTextureAccess::{ReadWrite, WriteOnly};
        use TextureSampleType::{Float, UnfilterableFloat};
        let merges = self.rules.allows(Allowance::MergedEntries);
        match (&mut first, &mut second) {
            (Sampler(Filtering), Sampler(NonFiltering))
            | (Sampler(NonFiltering), Sampler(Filtering)) => return Some(Sampler(NonFiltering)),
            _ if !merges => {}
            (Buffer { min_size: left, .. }, Buffer { min_size: right, .. }) => {
                *left = (*left).max(*right);
                *right = *left;
            }
            (Texture { sample_type: Float, .. }, Texture { sample_type: other, .. })
            | (Texture { sample_type: other, .. }, Texture { sample_type: Float, .. })
                if *other == UnfilterableFloat =>
            {
                *other = Float;
            }
            (StorageTexture { access: ReadWrite, .. }, StorageTexture { access: other, .. })
            | (StorageTexture { access: other, .. }, StorageTexture { access: ReadWrite, .. })
                if *other == WriteOnly =>
            {
                *other = ReadWrite;
            }
            _ => {}
        }
        (first == second).then_some(first)
    }
}

fn describe_sized_type(ty: BindingType) -> String {
    ty.min_size().map_or_else(|| ty.to_string(), |size| format!("{ty} of {size} bytes"))
}
