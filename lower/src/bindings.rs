//! Remapping of resource bindings to Vulkan descriptor sets, and detection of conflicts.

use crate::{BindingMap, ExternalBindings, ExternalPlanes, ExternalTextureOptions};
use std::collections::BTreeMap;
use wgslc_ir::{Binding, Diagnostic, GlobalId, Module, Texture, TextureClass, Type};

impl BindingMap {
    /// The binding in the output of the resource that is declared at `declared`.
    pub fn emitted(&self, declared: Binding) -> Binding {
        self.moved.get(&declared).copied().unwrap_or(declared)
    }
}

/// The emitted bindings that an external texture has in addition to its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExternalDescriptors {
    pub planes: ExternalPlanes,
    pub plane1: Option<Binding>,
    pub plane2: Option<Binding>,
    pub params: Binding,
}

/// Assigns the additional bindings of every external texture in a checked module.
///
/// The defaults follow the highest binding that the group declares, used or not, in source order, so
/// that they are the same for every entry point: plane 1 and the parameters of each texture, and then
/// plane 2 of each. An absent plane keeps its number, so that `options` moves no other binding.
/// `map` then applies to the defaults as to any other binding.
pub fn assign_external_bindings(
    source: &Module,
    map: &BindingMap,
    options: &ExternalTextureOptions,
) -> Result<BTreeMap<GlobalId, ExternalDescriptors>, Diagnostic> {
    let mut max_bindings = BTreeMap::new();
    let mut textures = Vec::new();
    for (id, global) in source.globals.iter() {
        let Some(declared) = global.binding else { continue };
        let max_binding = max_bindings.entry(declared.group).or_insert(0);
        *max_binding = declared.binding.max(*max_binding);
        if let Type::Texture(Texture { class: TextureClass::External, .. }) =
            source.types.get(global.ty)
        {
            textures.push((global.span, id, declared));
        }
    }
    textures.sort_unstable();
    let mut allocate_binding = |span, Binding { group, .. }| {
        let max_binding = max_bindings.entry(group).or_insert(0);
        *max_binding = max_binding.checked_add(1).ok_or_else(|| {
            Diagnostic::error(span, "no binding numbers are left for this external texture")
                .with_note("its additional bindings follow the highest in its group")
        })?;
        Ok::<_, Diagnostic>(map.emitted(Binding { group, binding: *max_binding }))
    };
    let mut pairs = Vec::with_capacity(textures.len());
    for &(span, _, declared) in &textures {
        pairs.push(match map.external.get(&declared) {
            Some(&explicit) => explicit,
            None => ExternalBindings {
                plane1: allocate_binding(span, declared)?,
                params: allocate_binding(span, declared)?,
            },
        });
    }
    let assign_plane2 = |((span, id, declared), ExternalBindings { plane1, params })| {
        let planes = options.get_planes(declared);
        let explicit = map.external_plane2.get(&declared).copied();
        let plane2 = explicit.map_or_else(|| allocate_binding(span, declared), Ok);
        let plane1 = (planes.image_count() > 1).then_some(plane1);
        let plane2 = (planes.image_count() > 2).then_some(plane2).transpose()?;
        Ok((id, ExternalDescriptors { planes, plane1, plane2, params }))
    };
    textures.into_iter().zip(pairs).map(assign_plane2).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DescriptorKind {
    SampledImage,
    Sampler,
    Other,
}

/// Checks that `map` gives the resources of an entry point distinct bindings. Only a sampled texture
/// and a sampler may share one, which is then a combined image sampler.
pub fn check_binding_conflicts(
    source: &Module,
    map: &BindingMap,
    external_bindings: &BTreeMap<GlobalId, ExternalDescriptors>,
    used_globals: &[GlobalId],
) -> Result<(), Diagnostic> {
    if map.moved.is_empty() && map.external.is_empty() && map.external_plane2.is_empty() {
        return Ok(());
    }
    let mut descriptors = Vec::new();
    for &id in used_globals {
        let Some(declared) = source.globals[id].binding else { continue };
        let external = external_bindings.get(&id);
        let has_ycbcr_sampler =
            external.is_some_and(|external| external.planes == ExternalPlanes::YcbcrSampler);
        let kind = match source.types.get(source.types.strip_binding_array(source.globals[id].ty)) {
            Type::Sampler(_) => DescriptorKind::Sampler,
            Type::Texture(Texture { class: TextureClass::Storage(..), .. }) => {
                DescriptorKind::Other
            }
            // This is a combined image sampler already.
            Type::Texture(_) if has_ycbcr_sampler => DescriptorKind::Other,
            Type::Texture(_) => DescriptorKind::SampledImage,
            _ => DescriptorKind::Other,
        };
        descriptors.push((map.emitted(declared), kind, id));
        if let Some(external) = external {
            let planes = [external.plane1, external.plane2].into_iter().flatten();
            descriptors.extend(planes.map(|binding| (binding, kind, id)));
            descriptors.push((external.params, DescriptorKind::Other, id));
        }
    }
    descriptors.sort_unstable();
    for (&(binding, first_kind, first), &(next_binding, second_kind, second)) in
        descriptors.iter().zip(descriptors.iter().skip(1))
    {
        let is_combined =
            (first_kind, second_kind) == (DescriptorKind::SampledImage, DescriptorKind::Sampler);
        if binding == next_binding && !is_combined {
            return Err(report_binding_conflict(source, binding, [first, second]));
        }
    }
    Ok(())
}

#[cold]
fn report_binding_conflict(
    source: &Module,
    Binding { group, binding }: Binding,
    ids: [GlobalId; 2],
) -> Diagnostic {
    let [first, second] = ids.map(|id| &source.globals[id]);
    let (first_name, second_name) = (&source.names[first.name], &source.names[second.name]);
    let resources = match ids[0] == ids[1] {
        true => format!("two parts of `{first_name}`"),
        false => format!("`{first_name}` and `{second_name}`"),
    };
    let message =
        format!("the binding map puts {resources} both at group {group}, binding {binding}");
    Diagnostic::error(second.span, message)
        .with_label(first.span, "this is there already")
        .with_note("only a sampled texture and a sampler can share a binding")
}
