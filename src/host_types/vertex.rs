//! Lays out the inputs of a vertex shader as one interleaved buffer.

use super::layout::{StructTable, convert_stored_scalar};
use super::{Element, Field, HostType, Item, ItemValue};
use crate::reflection::{ConstantValue, EntryPoint, Scalar, Slot};

/// WebGPU requires a stride that is a multiple of this.
const STRIDE_ALIGN: u32 = 4;

#[derive(Default)]
pub(super) struct VertexLayouts {
    /// The index of the `VertexAttribute` structure, once an entry point needs it.
    attribute_struct: Option<usize>,
}

impl VertexLayouts {
    /// Adds the vertex structure of `entry` to `table`, and returns the constants that describe it.
    pub fn add_layout(&mut self, table: &mut StructTable, entry: &EntryPoint) -> Vec<Item> {
        let (mut members, mut attributes, mut items) = (Vec::new(), Vec::new(), Vec::new());
        let (mut end, mut stride_align) = (0u32, STRIDE_ALIGN);
        for input in &entry.inputs {
            let Slot::Location { location, .. } = input.slot else { continue };
            let Some(ty) = table.convert_type(&input.ty, &convert_stored_scalar) else { continue };
            let Element::Scalar(scalar) = ty.element else { continue };
            let size = table.compute_size(&ty);
            let Some(format) = find_vulkan_format(scalar, size / scalar.size()) else { continue };
            // WebGPU aligns an attribute to its size, up to 4. Vulkan aligns it to its component.
            let align = size.min(STRIDE_ALIGN).max(scalar.size());
            let offset = end.next_multiple_of(align);
            (end, stride_align) = (offset + size, stride_align.max(align));
            members.push(Field { name: Some(input.name.clone()), offset, size, ty });
            let numbers = [location, format, offset];
            let numbers = numbers.map(|number| ConstantValue::Int(number.into()));
            attributes.push(ConstantValue::Composite(numbers.into()));
            items.push(Item::from_u32(format!("{}_LOCATION", input.name), location));
        }
        if members.is_empty() {
            return items;
        }
        let element = *self.attribute_struct.get_or_insert_with(|| add_attribute_struct(table));
        let (stride, count) = (end.next_multiple_of(stride_align), attributes.len() as u32);
        table.add_struct(format!("{}_Vertex", entry.name), stride, members, None);
        let ty = HostType { element: Element::Struct(element), dimensions: vec![count] };
        let value = ItemValue::Typed(ty, ConstantValue::Composite(attributes));
        items.extend([
            Item::from_u32("VERTEX_STRIDE", stride),
            Item::from_u32("VERTEX_ATTRIBUTE_COUNT", count),
            Item { name: "VERTEX_ATTRIBUTES".into(), value },
        ]);
        items
    }
}

fn add_attribute_struct(table: &mut StructTable) -> usize {
    let members = [("location", 0), ("format", 4), ("offset", 8)].map(|(name, offset)| {
        let ty = HostType::from_element(Element::Scalar(Scalar::U32));
        Field { name: Some(name.into()), offset, size: 4, ty }
    });
    table.add_struct("VertexAttribute".into(), 12, members.into(), None)
}

/// The `VkFormat` that has `component_count` components of type `scalar`.
fn find_vulkan_format(scalar: Scalar, component_count: u32) -> Option<u32> {
    // The format with one component, and the distance to the format with one more.
    let (first, step) = match scalar {
        Scalar::U16 => (74, 7),
        Scalar::I16 => (75, 7),
        Scalar::F16 => (76, 7),
        Scalar::U32 => (98, 3),
        Scalar::I32 => (99, 3),
        Scalar::F32 => (100, 3),
        Scalar::U64 => (110, 3),
        Scalar::I64 => (111, 3),
        Scalar::F64 => (112, 3),
        Scalar::Bool | Scalar::AbstractInt | Scalar::AbstractFloat => return None,
    };
    Some(first + step * (component_count - 1))
}
