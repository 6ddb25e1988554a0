//! Converts WGSL types to host types whose padding is explicit.

use super::{Element, Field, HostStruct, HostType};
use crate::reflection::{Scalar, Struct, Type};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct StructTable<'a> {
    pub structs: Vec<HostStruct>,
    indices: BTreeMap<&'a str, usize>,
}

impl<'a> StructTable<'a> {
    /// Omits a structure that has no layout: one of 4 GiB or more, or with an abstract member.
    pub fn add_declared_struct(&mut self, declared: &'a Struct) -> Option<()> {
        if declared.size == wgslc_ir::Layout::TOO_LARGE {
            return None;
        }
        let (mut members, mut tail, mut size) =
            (Vec::with_capacity(declared.members.len()), None, declared.size);
        for member in &declared.members {
            let mut ty = self.convert_type(&member.ty, &convert_stored_scalar)?;
            let is_tail = matches!(member.ty, Type::Array { count: None, .. });
            if is_tail {
                ty.dimensions.remove(0);
            }
            let (name, offset) = (Some(member.name.clone()), member.offset);
            let field = Field { name, offset, size: self.compute_size(&ty), ty };
            match is_tail {
                true => (size, tail) = (offset, Some(field)),
                false => members.push(field),
            }
        }
        let index = self.add_struct(declared.name.clone(), size, members, tail);
        self.indices.insert(&declared.name, index);
        Some(())
    }

    /// Adds a structure with padding around `members`, and returns its index.
    pub fn add_struct(
        &mut self,
        name: String,
        size: u32,
        members: Vec<Field>,
        tail: Option<Field>,
    ) -> usize {
        let list_aligns = || {
            let fields = members.iter().chain(&tail);
            fields.map(|field| (field.offset, self.get_align(field.ty.element)))
        };
        let natural_align = list_aligns().map(|(_, align)| align).max().unwrap_or(1);
        let align = (list_aligns().chain([(size, natural_align)]))
            .filter(|&(offset, align)| !offset.is_multiple_of(align))
            .fold(natural_align, |align, (offset, _)| align.min(1 << offset.trailing_zeros()));
        let (mut fields, mut end) = (Vec::with_capacity(members.len() + 2), 0);
        for member in members {
            fields.extend(create_padding(end, member.offset));
            end = member.offset + member.size;
            fields.push(member);
        }
        fields.extend(create_padding(end, size));
        let is_packed = align < natural_align;
        self.structs.push(HostStruct { name, size, align, is_packed, fields, tail });
        self.structs.len() - 1
    }

    /// Returns `None` if `ty` has no host type. A runtime-sized array has the length 0.
    pub fn convert_type(
        &self,
        mut ty: &Type,
        convert_scalar: &dyn Fn(Scalar) -> Option<Scalar>,
    ) -> Option<HostType> {
        let mut dimensions = Vec::new();
        while let Type::Array { element, count, .. } = ty {
            dimensions.push(count.unwrap_or(0));
            ty = element;
        }
        // WGSL: Alignment and Size. The stride of a `vec3` is that of four components.
        let scalar = match *ty {
            Type::Scalar { scalar } | Type::Atomic { scalar } => scalar,
            Type::Vector { scalar, lanes } => {
                let is_element = !dimensions.is_empty();
                dimensions.push(if is_element { lanes.next_power_of_two() } else { lanes });
                scalar
            }
            Type::Matrix { scalar, columns, rows, .. } => {
                dimensions.extend([columns, rows.next_power_of_two()]);
                scalar
            }
            Type::Struct { ref name } => {
                let element = Element::Struct(*self.indices.get(name.as_str())?);
                return Some(HostType { element, dimensions });
            }
            Type::Array { .. } | Type::Buffer { .. } => return None,
        };
        Some(HostType { element: Element::Scalar(convert_scalar(scalar)?), dimensions })
    }

    pub fn compute_size(&self, ty: &HostType) -> u32 {
        let element_size = match ty.element {
            Element::Struct(index) => self.structs[index].size,
            Element::Scalar(_) | Element::Byte => self.get_align(ty.element),
        };
        ty.dimensions.iter().fold(element_size, |size, &length| size * length)
    }

    fn get_align(&self, element: Element) -> u32 {
        match element {
            Element::Scalar(scalar) => scalar.size(),
            Element::Byte => 1,
            Element::Struct(index) => self.structs[index].align,
        }
    }
}

/// The scalar that a field stores. A `bool` has four bytes in WGSL.
pub(super) fn convert_stored_scalar(scalar: Scalar) -> Option<Scalar> {
    let stored = if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
    (!scalar.to_ir().is_abstract()).then_some(stored)
}

fn create_padding(offset: u32, end: u32) -> Option<Field> {
    let size = end - offset;
    let create_type = || HostType { element: Element::Byte, dimensions: vec![size] };
    (size > 0).then(|| Field { name: None, offset, size, ty: create_type() })
}
