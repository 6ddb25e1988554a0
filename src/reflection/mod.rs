//! A shader's interface as plain data: enough to build a pipeline layout with no other parser.

mod build;
mod constants;
mod data;
mod dialect;
#[cfg(feature = "serde")]
mod external_serde;
mod matrices;
#[cfg(feature = "serde")]
mod versioned;

pub use crate::enums::{
    Access, BuiltinValue, DepthMode, Dimension, EarlyDepthTest, Interpolation, MatrixComponent,
    MatrixRole, MeshTopology, Sampling, Scalar, TexelFormat,
};
pub use data::*;

use crate::{Binding, BindingMap, DepthRange, ExternalTextureOptions, Options};
use std::fmt::{self, Debug, Formatter};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use wgslc_backend::{Capabilities, Spirv};
use wgslc_ir::{self as ir, GlobalId, LazyBTreeMap, OverrideId};
use wgslc_lower::{Device, ExternalDescriptors, Lowered, Specialization, WordBacking, Workgroups};

impl Reflection {
    /// Returns the entry point called `name`.
    pub fn entry_point(&self, name: &str) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry_point| entry_point.name == name)
    }
}

impl EntryPoint {
    /// Returns the used resource at the binding `declared`, such as a field of a [`SampledPair`].
    pub fn resource(&self, declared: Binding) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.declared == declared)
    }
}

/// The [`Reflection`] of a pipeline, which is built on the first dereference.
#[derive(Clone)]
pub struct PipelineReflection {
    checked: Arc<ir::Module>,
    pipeline: PipelineInfo,
    built: OnceLock<Box<Reflection>>,
}

/// The options and results of pipeline creation that reflection needs.
#[derive(Clone)]
struct PipelineInfo {
    /// The index of the first compiled entry point. `workgroups` has one element for each.
    first_entry_point: usize,
    workgroups: Workgroups,
    specializations: Vec<(OverrideId, Specialization)>,
    /// `None` if it is the default, as it is for most pipelines.
    resources: Option<Box<ResourceLayout>>,
    device: Device,
    depth_range: DepthRange,
    rgba_view_of_bgra: bool,
    sizes: dialect::EvaluatedSizes,
    capabilities: Capabilities,
    extensions: Vec<&'static str>,
}

/// What changes the bindings of resources from the declared ones.
#[derive(Clone, Default)]
struct ResourceLayout {
    bindings: BindingMap,
    external_textures: LazyBTreeMap<GlobalId, ExternalDescriptors>,
    external_options: ExternalTextureOptions,
}

impl PipelineReflection {
    #[inline]
    pub(crate) fn new(
        checked: Arc<ir::Module>,
        options: &Options,
        lowered: Lowered,
        spirv: Spirv,
    ) -> Self {
        let selected_index = options.entry_point.as_ref().and_then(|name| {
            let mut functions = checked.entry_points.iter().map(|entry| entry.function);
            functions.position(|id| checked.names[checked.functions[id].name] == **name)
        });
        let is_default_layout = lowered.external_textures.is_empty() && has_default_layout(options);
        let resources = (!is_default_layout).then(|| {
            Box::new(ResourceLayout {
                bindings: options.bindings.clone(),
                external_textures: lowered.external_textures,
                external_options: options.external_textures.clone(),
            })
        });
        let pipeline = PipelineInfo {
            first_entry_point: selected_index.unwrap_or(0),
            sizes: dialect::EvaluatedSizes::new(&lowered.module),
            workgroups: lowered.workgroups,
            specializations: lowered.specializations,
            resources,
            device: options.device,
            depth_range: options.depth_range,
            rgba_view_of_bgra: options.rgba_view_of_bgra,
            capabilities: spirv.capabilities,
            extensions: spirv.extensions,
        };
        Self { checked, pipeline, built: OnceLock::new() }
    }
}

/// Compares field by field, since building and dropping a default `BTreeMap` is slow.
fn has_default_layout(options: &Options) -> bool {
    let BindingMap { moved, external, external_plane2, array_counts } = &options.bindings;
    let ExternalTextureOptions { layout, planes, planes_by_binding, skip_color_conversion } =
        &options.external_textures;
    moved.is_empty()
        && external.is_empty()
        && external_plane2.is_empty()
        && array_counts.is_empty()
        && planes_by_binding.is_empty()
        && (*layout, *planes, *skip_color_conversion) == Default::default()
}

impl Deref for PipelineReflection {
    type Target = Reflection;

    fn deref(&self) -> &Reflection {
        self.built
            .get_or_init(|| Box::new(Reflection::from_pipeline(&self.checked, &self.pipeline)))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for PipelineReflection {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl Debug for PipelineReflection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
