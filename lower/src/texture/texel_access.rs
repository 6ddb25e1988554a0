//! Lowering of texture queries, loads, stores and atomics, with bounds clamping.

use super::{Image, TextureLowering, create_image_op};
use crate::builder::get_bool;
use crate::memory::{PathId, WriteTarget};
use wgslc_ir::{BinaryOp, Builtin, ImageOpcode, LodOperand, Op, Scalar, TypeId, Value};

impl TextureLowering<'_> {
    pub(super) fn lower_query(
        &mut self,
        builtin: Builtin,
        image: Image,
        level: Option<Value>,
    ) -> Value {
        let dimension_count = image.texture.dimension.size_component_count();
        match builtin {
            Builtin::TextureNumLevels => self.query_count(image, ImageOpcode::Levels),
            Builtin::TextureNumSamples => self.query_count(image, ImageOpcode::Samples),
            Builtin::TextureNumLayers => {
                let size = self.query_size(image, None);
                self.b.emit_extract(size, dimension_count)
            }
            Builtin::TextureDimensions => {
                let level = level.map(|level| match self.options.safety.texture_bounds {
                    true => self.clamp_to_count(image, ImageOpcode::Levels, level),
                    false => level,
                });
                let size = self.query_size(image, level);
                self.b.truncate_vector(size, dimension_count)
            }
            _ => unreachable!("`{builtin}` is not a texture query"),
        }
    }

    /// `query` is `Levels` or `Samples`.
    fn query_count(&mut self, image: Image, query: ImageOpcode) -> Value {
        self.b.emit_pure(create_image_op(query, LodOperand::Implicit), TypeId::U32, &[image.handle])
    }

    /// The size of `level`, by default 0, followed by the layer count of an arrayed texture.
    pub(super) fn query_size(&mut self, image: Image, level: Option<Value>) -> Value {
        let dimension = image.texture.dimension;
        let component_count = dimension.size_component_count() + u32::from(dimension.is_arrayed());
        let ty = TypeId::vector(Scalar::U32, component_count);
        if image.texture.class.has_mip_levels() {
            let level = level.unwrap_or(self.b.intern_u32(0));
            let op = create_image_op(ImageOpcode::Size, LodOperand::Level);
            self.b.emit_pure(op, ty, &[image.handle, level])
        } else {
            let op = create_image_op(ImageOpcode::Size, LodOperand::Implicit);
            self.b.emit_pure(op, ty, &[image.handle])
        }
    }

    /// Clamps a level or sample `index` below the count that `query` returns.
    fn clamp_to_count(&mut self, image: Image, query: ImageOpcode, index: Value) -> Value {
        let index = self.b.cast_to_unsigned(index);
        if self.b.get_upper_bound(index) == 0 {
            return index;
        }
        let count = self.query_count(image, query);
        self.b.emit_index_clamp(index, count)
    }

    pub(super) fn lower_load(&mut self, image: Image, mut arguments: &[Value]) -> Value {
        let mut coordinates = self.take_coordinates(image, &mut arguments);
        let (lod, count_query) = match image.texture.class.is_multisampled() {
            true => (LodOperand::Sample, ImageOpcode::Samples),
            false => (LodOperand::Level, ImageOpcode::Levels),
        };
        let mut level_or_sample = arguments.first().copied();
        if self.options.safety.texture_bounds {
            // `robustImageAccess2` does not cover a level that is out of range.
            level_or_sample =
                level_or_sample.map(|index| self.clamp_to_count(image, count_query, index));
            if !self.options.device.robust_image_access {
                let size = self.query_size(image, level_or_sample);
                coordinates = self.b.cast_to_unsigned(coordinates);
                coordinates = self.b.emit_index_clamp(coordinates, size);
            }
        }
        let ty = image.texel_type();
        if let Some(index) = level_or_sample {
            let op = create_image_op(ImageOpcode::Fetch, lod);
            return self.b.emit_impure(op, ty, &[image.handle, coordinates, index]);
        }
        let op = create_image_op(ImageOpcode::Read, LodOperand::Implicit);
        let texel = self.b.emit_impure(op, ty, &[image.handle, coordinates]);
        self.swizzle_for_view(image, texel)
    }

    /// Not clamped: Vulkan discards a write that is out of bounds, as WGSL allows.
    pub(super) fn lower_store(&mut self, image: Image, mut arguments: &[Value]) -> Option<Value> {
        let coordinates = self.take_coordinates(image, &mut arguments);
        let texel = self.swizzle_for_view(image, arguments[0]);
        let op = create_image_op(ImageOpcode::Write, LodOperand::Implicit);
        self.memory.emit_write(self.b, WriteTarget::Path(image.path), |_, b| {
            b.emit_void(op, &[image.handle, coordinates, texel]);
            None
        })
    }

    /// An atomic operation that is out of bounds is skipped, like a store.
    pub fn lower_atomic(&mut self, builtin: Builtin, texture: PathId, mut arguments: &[Value]) {
        let image = self.load_image(texture);
        let coordinates = self.take_coordinates(image, &mut arguments);
        let mut is_in_bounds = get_bool(true);
        if self.options.safety.texture_bounds && !self.options.device.robust_image_access {
            let (size, b) = (self.query_size(image, None), &mut *self.b);
            let coordinates = b.cast_to_unsigned(coordinates);
            let is_below_size = b.emit_binary(BinaryOp::Less, coordinates, size);
            is_in_bounds = b.emit_all(is_below_size);
        }
        let pointer = self.memory.emit_pointer(self.b, texture);
        self.memory.emit_write(self.b, WriteTarget::Path(texture), |_, b| {
            b.emit_if(is_in_bounds, |b| {
                b.emit_void(Op::Builtin(builtin), &[pointer, coordinates, arguments[0]]);
            });
            None
        });
    }

    /// Swaps red and blue if the host binds an RGBA view of a `bgra8unorm` texture.
    fn swizzle_for_view(&mut self, image: Image, texel: Value) -> Value {
        match self.textures.is_rgba_view_of_bgra(self.memory.get_variable(image.path)) {
            true => self.b.emit_swizzle(texel, &[2, 1, 0, 3]),
            false => texel,
        }
    }
}
