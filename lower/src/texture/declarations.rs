//! Declaration of texture and sampler variables, with the expansion of each external texture into
//! its images and a uniform block.

use super::external::add_params_block_type;
use crate::builder::{Builder, create_global};
use crate::globals::{Globals, declare_handle_variable};
use crate::memory::{Memory, PathId};
use crate::overrides::Overrides;
use crate::small_map::LazyMap;
use crate::{
    ExternalDescriptors, ExternalPlanes, ExternalTextureLayout, Options, assign_external_bindings,
};
use wgslc_ir::{
    AddressSpace, Diagnostic, Dimension, Global, GlobalId, LazyBTreeMap, Module, Scalar,
    TexelFormat, Texture, TextureClass, Type, TypeId, Value,
};

/// The textures whose lowered declaration differs from their source declaration.
#[derive(Default)]
pub struct Textures {
    /// The additional bindings of all external textures in the source, once any is declared.
    pub external_bindings: LazyBTreeMap<GlobalId, ExternalDescriptors>,
    /// Keyed by plane 0, whose path represents the whole external texture.
    external_resources: LazyMap<PathId, ExternalResources>,
    params_block_type: Option<TypeId>,
    rgba_views_of_bgra: LazyMap<Value, ()>,
}

#[derive(Clone, Copy)]
pub(super) struct ExternalResources {
    pub planes: ExternalPlanes,
    pub plane1: Option<PathId>,
    pub plane2: Option<PathId>,
    pub params: PathId,
}

impl Textures {
    pub(super) fn is_external(&self, texture: PathId) -> bool {
        self.external_resources.get(&texture).is_some()
    }

    pub(super) fn get_external_resources(&self, texture: PathId) -> ExternalResources {
        self.external_resources.get(&texture).expect("`texture` is an external texture")
    }

    pub(super) fn is_rgba_view_of_bgra(&self, variable: Value) -> bool {
        self.rgba_views_of_bgra.get(&variable).is_some()
    }

    /// Declares the handle or array of handles `id`, unless an earlier entry point has.
    pub fn declare_handle(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        (globals, overrides): (&mut Globals, &Overrides),
        (source, options): (&Module, &Options),
        id: GlobalId,
    ) -> Result<(), Diagnostic> {
        if globals.is_declared(id) {
            return Ok(());
        }
        let (global, count) = globals.resolve_variable(b, overrides, id);
        let path = match b.module.types.get(global.ty) {
            Type::Texture(Texture { class: TextureClass::External, .. }) => {
                if self.external_bindings.is_empty() {
                    self.external_bindings = assign_external_bindings(
                        source,
                        &options.bindings,
                        &options.external_textures,
                    )?
                    .into();
                }
                let (bindings, layout) =
                    (self.external_bindings[&id], options.external_textures.layout);
                self.declare_external(b, memory, globals, global, bindings, layout)
            }
            Type::Texture(Texture {
                dimension,
                class: TextureClass::Storage(TexelFormat::Bgra8Unorm, access),
            }) if options.rgba_view_of_bgra => {
                let class = TextureClass::Storage(TexelFormat::Rgba8Unorm, access);
                let ty = b.module.types.intern(Type::Texture(Texture { dimension, class }));
                let path = declare_handle_variable(b, memory, Global { ty, ..global }, count);
                self.rgba_views_of_bgra.insert(memory.get_variable(path), ());
                path
            }
            _ => declare_handle_variable(b, memory, global, count),
        };
        globals.set_path(id, path);
        Ok(())
    }

    /// Returns the path of plane 0.
    fn declare_external(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        globals: &mut Globals,
        global: Global,
        bindings: ExternalDescriptors,
        layout: ExternalTextureLayout,
    ) -> PathId {
        let plane = Texture { dimension: Dimension::D2, class: TextureClass::Sampled(Scalar::F32) };
        let planes = bindings.planes;
        let (suffix, ty) = match planes == ExternalPlanes::YcbcrSampler {
            true => ("_ycbcr", global.ty),
            false => ("_plane0", b.module.types.intern(Type::Texture(plane))),
        };
        let mut declare_image = |suffix, binding| {
            let name = b.module.names.add_with_suffix(global.name, suffix);
            memory.add_global(b, Global { name, ty, binding, ..global })
        };
        let plane0 = declare_image(suffix, global.binding);
        let plane1 = bindings.plane1.map(|binding| declare_image("_plane1", Some(binding)));
        let plane2 = bindings.plane2.map(|binding| declare_image("_plane2", Some(binding)));
        let name = b.module.names.add_with_suffix(global.name, "_params");
        let ty = *self
            .params_block_type
            .get_or_insert_with(|| add_params_block_type(&mut b.module, layout));
        let block = create_global(name, AddressSpace::Uniform, ty);
        let block =
            globals.declare_block(b, memory, Global { binding: Some(bindings.params), ..block });
        let params = memory.access_constant(b, block, 0);
        self.external_resources
            .insert(plane0, ExternalResources { planes, plane1, plane2, params });
        plane0
    }
}
