//! Lowering of texture builtins to image instructions.
//!
//! WGSL: Texture Built-in Functions

mod declarations;
mod external;
mod sample;
mod texel_access;

pub use declarations::Textures;

use crate::Options;
use crate::builder::Builder;
use crate::callees::Callees;
use crate::memory::{Memory, PathId};
use crate::polyfill::emit_conversion;
use wgslc_ir::{
    Builtin, BuiltinCategory, ImageOp, ImageOpcode, LodOperand, Op, Scalar, Texture, Type, TypeId,
    Value, count_variants,
};

const _: () = assert!(
    count_variants!(Builtin, |builtin| matches!(builtin.category(), BuiltinCategory::Texture))
        == 15,
    "add the new builtin to `TextureLowering::lower_builtin`"
);

pub const VEC2F: TypeId = TypeId::vector(Scalar::F32, 2);
pub const VEC4F: TypeId = TypeId::vector(Scalar::F32, 4);

pub struct TextureLowering<'a> {
    pub b: &'a mut Builder,
    pub memory: &'a mut Memory,
    pub callees: &'a mut Callees,
    pub textures: &'a Textures,
    pub options: &'a Options,
}

/// The lowered arguments of a texture builtin, in the order of its parameters.
#[derive(Clone, Copy)]
pub struct TextureArguments<'a> {
    /// The `component` of `textureGather`.
    pub component: Option<Value>,
    pub texture: PathId,
    pub sampler: Option<PathId>,
    pub values: &'a [Value],
}

/// A loaded texture.
#[derive(Clone, Copy)]
struct Image {
    path: PathId,
    handle: Value,
    texture: Texture,
}

impl Image {
    fn texel_type(self) -> TypeId {
        TypeId::vector(self.texture.class.scalar(), 4)
    }
}

pub const fn create_image_op(opcode: ImageOpcode, lod: LodOperand) -> Op {
    Op::Image(ImageOp { opcode, lod, has_offset: false })
}

impl TextureLowering<'_> {
    /// Returns the result, which has type `ty`, unless the builtin has none.
    pub fn lower_builtin(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        arguments: TextureArguments,
    ) -> Option<Value> {
        if self.textures.is_external(arguments.texture) {
            return Some(self.lower_external_builtin(builtin, arguments));
        }
        let (image, values) = (self.load_image(arguments.texture), arguments.values);
        let result = match (builtin, arguments.sampler) {
            (Builtin::TextureSampleBaseClampToEdge, Some(sampler)) => {
                self.lower_sample_clamped_to_edge(image, sampler, values[0])
            }
            (_, Some(sampler)) => self.lower_sample(builtin, image, sampler, arguments),
            (Builtin::TextureLoad, None) => self.lower_load(image, values),
            (Builtin::TextureStore, None) => return self.lower_store(image, values),
            (_, None) => self.lower_query(builtin, image, values.first().copied()),
        };
        // A depth is component 0 of the texel.
        Some(if ty == TypeId::F32 { self.b.truncate_vector(result, 1) } else { result })
    }

    fn load_image(&mut self, path: PathId) -> Image {
        let handle = self.memory.load_value(self.b, path);
        let Type::Texture(texture) = self.b.module.types.get(self.b.type_of(handle)) else {
            unreachable!("a texture builtin takes a texture");
        };
        Image { path, handle, texture }
    }

    /// Removes the coordinates and any array index from the front of `arguments`, and joins them in
    /// one vector, as SPIR-V takes them.
    fn take_coordinates(&mut self, image: Image, arguments: &mut &[Value]) -> Value {
        let (taken, rest) =
            arguments.split_at(1 + usize::from(image.texture.dimension.is_arrayed()));
        *arguments = rest;
        let &[coordinates, layer] = taken else { return taken[0] };
        let scalar = self.b.scalar_of(coordinates);
        let layer = emit_conversion(self.b, layer, TypeId::from_scalar(scalar));
        let ty = TypeId::vector(scalar, self.b.count_components(coordinates) + 1);
        self.b.emit_construct(ty, &[coordinates, layer])
    }
}
