//! Declaration of the `Input` and `Output` variables of one entry point.

use crate::Device;
use crate::builder::{Builder, create_global};
use crate::polyfill::emit_conversion;
use crate::scalar_widths::get_word_scalar;
use wgslc_ir::{
    AddressSpace, ArraySize, BuiltinValue, Global, GlobalId, Interface, Interpolation, Io,
    LayoutVariant, Name, Sampling, Scalar, Stage, Type, TypeId, Types, Value,
};

pub struct StageVariables {
    stage: Stage,
    has_16_bit_io: bool,
    interface: Interface,
}

impl StageVariables {
    pub fn new(stage: Stage, device: Device) -> Self {
        Self { stage, has_16_bit_io: device.f16_io, interface: Interface::new() }
    }

    pub fn into_interface(self) -> Interface {
        self.interface
    }

    /// Adds a variable that the entry point has whether or not it accesses it.
    pub fn add_to_interface(&mut self, variable: GlobalId) {
        self.interface.push(variable);
    }

    /// Declares the variable for a source value of type `ty`. The variable's type may differ.
    pub fn declare_variable(
        &mut self,
        b: &mut Builder,
        space: AddressSpace,
        name: Name,
        ty: TypeId,
        mut io: Io,
    ) -> GlobalId {
        if let Io::Location { interpolation, sampling, per_primitive, .. } = &mut io {
            // VUID-StandaloneSpirv-Flat-06201, VUID-StandaloneSpirv-Flat-06202
            let (is_interpolated, may_be_per_primitive) = match (self.stage, space) {
                (Stage::Vertex, AddressSpace::Output) => (true, false),
                (Stage::Fragment, AddressSpace::Input) | (Stage::Mesh, _) => (true, true),
                _ => (false, false),
            };
            *per_primitive &= may_be_per_primitive;
            // VUID-StandaloneSpirv-Flat-04744
            let needs_flat =
                ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::F64);
            if !is_interpolated {
                (*interpolation, *sampling) = (Interpolation::default(), Sampling::default());
            } else if needs_flat && *interpolation != Interpolation::Flat {
                (*interpolation, *sampling) = (Interpolation::Flat, Sampling::First);
            }
        }
        let ty = match io {
            // Vulkan: SampleMask
            Io::Builtin { value: BuiltinValue::SampleMask, .. } => {
                intern_interface_array(&mut b.module.types, ty, ArraySize::Fixed(1))
            }
            _ => self.convert_type(&mut b.module.types, ty),
        };
        let id = b.module.globals.push(Global { io: Some(io), ..create_global(name, space, ty) });
        self.interface.push(id);
        id
    }

    /// Declares the output of a mesh shader for `count` source values of type `ty`.
    pub fn declare_output_array(
        &mut self,
        b: &mut Builder,
        name: Name,
        ty: TypeId,
        io: Io,
        count: u32,
    ) -> GlobalId {
        let ty = intern_interface_array(&mut b.module.types, ty, ArraySize::Fixed(count));
        self.declare_variable(b, AddressSpace::Output, name, ty, io)
    }

    #[inline(always)]
    fn convert_type(&self, types: &mut Types, ty: TypeId) -> TypeId {
        if ty.component_count().is_none() {
            return self.convert_array(types, ty);
        }
        // A 16-bit input or output needs `storageInputOutput16`.
        let narrow = ty.scalar().filter(|scalar| scalar.bit_width() == 16 && !self.has_16_bit_io);
        narrow.map_or(ty, |scalar| ty.with_scalar(get_word_scalar(scalar)))
    }

    #[cold]
    fn convert_array(&self, types: &mut Types, ty: TypeId) -> TypeId {
        let Type::Array { element, count, .. } = types.get(ty) else { return ty };
        let element = self.convert_type(types, element);
        intern_interface_array(types, element, count)
    }
}

fn intern_interface_array(types: &mut Types, element: TypeId, count: ArraySize) -> TypeId {
    types.intern(Type::Array { element, count, layout_variant: LayoutVariant::Implicit })
}

/// Converts `value` to `ty`, one of which has the type of a stage variable and the other its source type.
#[inline]
pub fn convert_interface_value(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    if b.type_of(value) == ty && ty.component_count().is_some() {
        value
    } else {
        convert_elements(b, value, ty)
    }
}

#[cold]
#[inline(never)]
fn convert_elements(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    let Type::Array { element, count: ArraySize::Fixed(count), .. } = b.module.types.get(ty) else {
        return emit_conversion(b, value, ty);
    };
    let convert_element = |index| {
        let extracted = b.emit_extract(value, index);
        convert_interface_value(b, extracted, element)
    };
    let elements: Vec<_> = (0..count).map(convert_element).collect();
    b.emit_construct(ty, &elements)
}
