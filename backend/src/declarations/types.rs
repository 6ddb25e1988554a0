//! Lazy declaration of types, and explicit layout decorations. The type nesting limit bounds the
//! recursion.

use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use crate::id_table::{TypeDecoration, UNASSIGNED_ID};
use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass, Word};
use wgslc_ir::{
    AddressSpace, ArraySize, Dimension, FormatSupport, Scalar, ScalarKind, Texture, TextureClass,
    Type, TypeId, limits,
};

/// Out of line it is a lookup table. Inlined, it would be an indirect jump.
#[inline(never)]
pub(crate) fn get_storage_class(space: AddressSpace) -> Word {
    let class = match space {
        AddressSpace::Function => StorageClass::Function,
        AddressSpace::Private => StorageClass::Private,
        AddressSpace::Workgroup => StorageClass::Workgroup,
        AddressSpace::Uniform => StorageClass::Uniform,
        AddressSpace::Storage => StorageClass::StorageBuffer,
        AddressSpace::Immediate => StorageClass::PushConstant,
        AddressSpace::Handle => StorageClass::UniformConstant,
        AddressSpace::Input => StorageClass::Input,
        AddressSpace::Output => StorageClass::Output,
        AddressSpace::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
        AddressSpace::RayPayload => StorageClass::RayPayloadKHR,
        AddressSpace::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
        AddressSpace::HitAttribute => StorageClass::HitAttributeKHR,
        AddressSpace::HitObjectAttribute => StorageClass::HitObjectAttributeEXT,
    };
    class as Word
}

/// The capability that declaring `scalar` requires. A type narrower than 32 bits also requires a
/// storage capability in some address spaces; see `get_16_bit_storage_capability`.
fn get_scalar_capability(scalar: Scalar) -> Option<RequiredCapability> {
    match scalar {
        Scalar::F16 => Some(RequiredCapability::Float16),
        Scalar::F64 => Some(RequiredCapability::Float64),
        Scalar::I64 | Scalar::U64 => Some(RequiredCapability::Int64),
        Scalar::I16 | Scalar::U16 => Some(RequiredCapability::Int16),
        Scalar::Bool
        | Scalar::I32
        | Scalar::U32
        | Scalar::F32
        | Scalar::AbstractInt
        | Scalar::AbstractFloat => None,
    }
}

impl Emitter<'_> {
    #[inline(always)]
    pub fn get_type_id(&mut self, ty: TypeId) -> Word {
        match self.ids.get_type(ty) {
            UNASSIGNED_ID => self.declare_type(ty),
            id => id,
        }
    }

    #[inline(never)]
    fn declare_pointer(&mut self, ty: TypeId, space: AddressSpace) -> Word {
        let store = ty.pointee();
        let operands = [get_storage_class(space), self.get_type_id(store)];
        let id = match self.module.types.get(store) {
            Type::Atomic(scalar) => self.get_type_id(ty.with_pointee(TypeId::from_scalar(scalar))),
            // Distinct IR types can share a SPIR-V type here, so their pointers are interned too.
            Type::Sampler(_)
            | Type::Texture(_)
            | Type::AccelerationStructure { .. }
            | Type::RayQuery { .. } => self.intern_declaration(Op::TypePointer, &[], &operands),
            Type::Void
            | Type::Invalid
            | Type::Scalar(_)
            | Type::Vector { .. }
            | Type::Matrix { .. }
            | Type::Array { .. }
            | Type::Struct(_)
            | Type::Buffer(_)
            | Type::BindingArray { .. }
            | Type::HitObject
            | Type::SubgroupMatrix(_)
            | Type::Pointer { .. } => self.write_type(Op::TypePointer, &operands),
        };
        self.ids.set_pointer_type(space, store, id);
        id
    }

    #[cold]
    #[inline(never)]
    fn declare_type(&mut self, ty: TypeId) -> Word {
        let types = &self.module.types;
        let id = match types.get(ty) {
            Type::Pointer { space, .. } => return self.declare_pointer(ty, space),
            Type::Void => self.write_type(Op::TypeVoid, &[]),
            Type::Scalar(scalar) if !scalar.is_abstract() => self.declare_scalar_type(scalar),
            Type::Atomic(scalar) => self.get_type_id(TypeId::from_scalar(scalar)),
            Type::Vector { scalar, component_count } => {
                let component = self.get_type_id(TypeId::from_scalar(scalar));
                self.write_type(Op::TypeVector, &[component, component_count])
            }
            Type::Matrix { scalar, columns, rows } => {
                let column = self.get_type_id(TypeId::vector(scalar, rows));
                self.write_type(Op::TypeMatrix, &[column, columns])
            }
            Type::Array { element, count, .. } => self.declare_array(element, count),
            Type::BindingArray { element, count } => self.declare_binding_array(element, count),
            Type::AccelerationStructure { .. } => {
                // Either `RayTracingKHR`, which the stage requires, or `RayQueryKHR` enables it.
                if !self.module.entry_points.iter().any(|entry| entry.stage.is_ray_tracing()) {
                    self.capabilities.add(RequiredCapability::RayQueryKHR);
                }
                self.intern_declaration(Op::TypeAccelerationStructureKHR, &[], &[])
            }
            Type::RayQuery { .. } => {
                self.capabilities.add(RequiredCapability::RayQueryKHR);
                self.intern_declaration(Op::TypeRayQueryKHR, &[], &[])
            }
            Type::HitObject => {
                self.capabilities.add(RequiredCapability::ShaderInvocationReorderEXT);
                self.write_type(Op::TypeHitObjectEXT, &[])
            }
            Type::SubgroupMatrix(matrix) => self.declare_matrix_type(matrix),
            Type::Struct(_) => self.declare_struct(ty),
            Type::Sampler(_) => self.intern_declaration(Op::TypeSampler, &[], &[]),
            Type::Texture(texture @ Texture { class: TextureClass::External, .. }) => {
                let image = self.declare_image(texture);
                self.intern_declaration(Op::TypeSampledImage, &[], &[image])
            }
            Type::Texture(texture) => self.declare_image(texture),
            other @ (Type::Invalid | Type::Scalar(_) | Type::Buffer(_)) => {
                self.report_unlowered(other);
                self.allocate_id()
            }
        };
        self.ids.set_type(ty, id);
        id
    }

    fn declare_binding_array(&mut self, element: TypeId, count: ArraySize) -> Word {
        self.has_binding_array = true;
        if count == ArraySize::Runtime {
            self.capabilities.add(RequiredCapability::RuntimeDescriptorArray);
        }
        self.declare_array(element, count)
    }

    fn declare_array(&mut self, element: TypeId, count: ArraySize) -> Word {
        let element = self.get_type_id(element);
        let length = match count {
            ArraySize::Fixed(count) => self.get_u32_constant(count),
            ArraySize::Override(count) => self.ids[count],
            ArraySize::Runtime => return self.write_type(Op::TypeRuntimeArray, &[element]),
        };
        self.write_type(Op::TypeArray, &[element, length])
    }

    fn declare_scalar_type(&mut self, scalar: Scalar) -> Word {
        if let Some(capability) = get_scalar_capability(scalar) {
            self.capabilities.add(capability);
        }
        let width = scalar.bit_width();
        match scalar.kind() {
            ScalarKind::Bool => self.write_type(Op::TypeBool, &[]),
            ScalarKind::Signed => self.write_type(Op::TypeInt, &[width, 1]),
            ScalarKind::Unsigned => self.write_type(Op::TypeInt, &[width, 0]),
            ScalarKind::Float => self.write_type(Op::TypeFloat, &[width]),
        }
    }

    #[inline]
    pub(crate) fn write_type<const N: usize>(&mut self, op: Op, operands: &[Word; N]) -> Word {
        let id = self.allocate_id();
        self.declarations.write_parts(op, [id], *operands, 0);
        id
    }

    #[inline(never)]
    fn declare_struct(&mut self, ty: TypeId) -> Word {
        let types = &self.module.types;
        let members = types.members(ty);
        self.check_limit(members.len(), limits::MAX_STRUCT_MEMBERS, "members in one structure");
        for member in members {
            self.get_type_id(member.ty);
        }
        let id = self.allocate_id();
        let start = self.declarations.begin_instruction(Op::TypeStruct, [id]);
        self.declarations.words.extend(members.iter().map(|member| self.ids.get_type(member.ty)));
        self.declarations.end_instruction(start);
        if let Some(declaration) = types.as_struct(ty) {
            self.emit_name(id, declaration.name);
        }
        for (index, member) in (0..).zip(members) {
            self.emit_member_name(id, index, member.name);
        }
        id
    }

    pub(crate) fn declare_image(&mut self, Texture { dimension, class }: Texture) -> Word {
        /// Vulkan ignores the Depth operand, so depth and sampled textures share one type.
        const NOT_DEPTH: Word = 0;
        const SAMPLED: Word = 1;
        const STORAGE: Word = 2;
        let (usage, format) = match class {
            TextureClass::Storage(format, _) => {
                match format.support() {
                    FormatSupport::Extended => {
                        self.capabilities.add(RequiredCapability::StorageImageExtendedFormats)
                    }
                    FormatSupport::Int64 => {
                        self.capabilities.add(RequiredCapability::Int64ImageEXT)
                    }
                    // The capabilities for an unknown format depend on the variable's access mode.
                    FormatSupport::Basic | FormatSupport::WithoutFormat => {}
                }
                (STORAGE, format.image_format())
            }
            TextureClass::Sampled(_)
            | TextureClass::Multisampled(_)
            | TextureClass::Depth
            | TextureClass::DepthMultisampled
            | TextureClass::External => (SAMPLED, ImageFormat::Unknown),
        };
        match (dimension, usage) {
            (Dimension::D1, STORAGE) => self.capabilities.add(RequiredCapability::Image1D),
            (Dimension::D1, _) => self.capabilities.add(RequiredCapability::Sampled1D),
            (Dimension::CubeArray, _) => {
                self.capabilities.add(RequiredCapability::SampledCubeArray)
            }
            (Dimension::D2 | Dimension::D2Array | Dimension::D3 | Dimension::Cube, _) => {}
        }
        let dim = match dimension {
            Dimension::D1 => Dim::Dim1D,
            Dimension::D2 | Dimension::D2Array => Dim::Dim2D,
            Dimension::D3 => Dim::Dim3D,
            Dimension::Cube | Dimension::CubeArray => Dim::DimCube,
        };
        let operands = [
            self.get_type_id(TypeId::from_scalar(class.scalar())),
            dim as Word,
            NOT_DEPTH,
            dimension.is_arrayed().into(),
            class.is_multisampled().into(),
            usage,
            format as Word,
        ];
        self.intern_declaration(Op::TypeImage, &[], &operands)
    }

    /// Decorates the store type `ty` of a host-shareable variable with `Block` and explicit layout.
    ///
    /// VUID-StandaloneSpirv-PushConstant-06675, VUID-StandaloneSpirv-Uniform-06676,
    /// VUID-StandaloneSpirv-None-10684
    pub(super) fn decorate_block(&mut self, ty: TypeId) {
        if self.ids.insert_decoration(ty, TypeDecoration::Block) {
            let id = self.get_type_id(ty);
            self.decorate(id, Decoration::Block);
            self.decorate_layout(ty);
        }
    }

    fn decorate_layout(&mut self, ty: TypeId) {
        if !self.ids.insert_decoration(ty, TypeDecoration::ExplicitLayout) {
            return;
        }
        let types = &self.module.types;
        let id = self.get_type_id(ty);
        if let Type::Array { element, .. } = types.get(ty) {
            self.decorate_with(id, Decoration::ArrayStride, types.layout(element).stride());
            return self.decorate_layout(element);
        }
        for (index, member) in (0..).zip(types.members(ty)) {
            let decorations = &mut self.decorations;
            decorations
                .write(Op::MemberDecorate, [id, index, Decoration::Offset as Word, member.offset]);
            if member.ty.component_count().is_some() {
                continue;
            }
            let mut inner = member.ty;
            while let Type::Array { element, .. } = types.get(inner) {
                inner = element;
            }
            if inner.is_matrix() {
                let stride = types.element_offset(inner, 1);
                decorations.write(Op::MemberDecorate, [id, index, Decoration::ColMajor as Word]);
                decorations.write(
                    Op::MemberDecorate,
                    [id, index, Decoration::MatrixStride as Word, stride],
                );
            }
            self.decorate_layout(member.ty);
        }
    }
}
