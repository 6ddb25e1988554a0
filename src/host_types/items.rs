//! Lists the constants that describe a module.

use super::layout::StructTable;
use super::vertex::VertexLayouts;
use super::{HostTypes, Item, ItemGroup, ItemValue};
use crate::reflection::{Constant, ConstantValue, Resource, ResourceKind, Scalar, Type};
use crate::{Reflection, Stage};
use std::collections::BTreeMap;
use wgslc_ir as ir;
use wgslc_lower::HostInterface;

pub(super) fn build_host_types(
    module: &ir::Module,
    reflection: &Reflection,
    interface: &HostInterface,
) -> HostTypes {
    let mut table = StructTable::default();
    for declared in &reflection.structs {
        table.add_declared_struct(declared);
    }
    let constants = (reflection.constants.iter())
        .filter_map(|constant| convert_constant(&table, constant))
        .collect();
    let workgroup_sizes: BTreeMap<_, _> = (interface.entry_points.iter())
        .map(|&(id, size)| (&module.names[module.functions[id].name], size))
        .collect();
    let mut vertex_layouts = VertexLayouts::default();
    let entry_points = reflection.entry_points.iter().filter_map(|entry| {
        let size = workgroup_sizes.get(entry.name.as_str())?;
        let mut items =
            vec![Item { name: "NAME".into(), value: ItemValue::Text(entry.name.clone()) }];
        for (name, extent) in
            ["WORKGROUP_SIZE_X", "WORKGROUP_SIZE_Y", "WORKGROUP_SIZE_Z"].into_iter().zip(size)
        {
            items.extend(extent.map(|size| Item::from_u32(name, size)));
        }
        if entry.stage == Stage::Vertex {
            items.extend(vertex_layouts.add_layout(&mut table, entry));
        }
        Some(ItemGroup { name: entry.name.clone(), items })
    });
    let entry_points = entry_points.collect();
    let mut overrides: Vec<_> = module.overrides.iter().collect();
    overrides.sort_by_key(|(_, declared)| declared.span);
    let overrides = overrides.into_iter().filter_map(|(id, declared)| {
        let items = vec![Item::from_u32("ID", interface.spec_ids[id]?.into())];
        Some(ItemGroup { name: module.names[declared.name].to_owned(), items })
    });
    HostTypes {
        structs: table.structs,
        constants,
        bindings: reflection.resources.iter().map(describe_resource).collect(),
        overrides: overrides.collect(),
        entry_points,
    }
}

fn describe_resource(resource: &Resource) -> ItemGroup {
    let mut bindings = vec![("", Some(resource.emitted))];
    if let ResourceKind::ExternalTexture { plane1, plane2, params, .. } = resource.kind {
        bindings.extend([("PLANE1_", plane1), ("PLANE2_", plane2), ("PARAMS_", params)]);
    }
    let mut items = Vec::new();
    for (prefix, binding) in bindings {
        let Some(binding) = binding else { continue };
        items.push(Item::from_u32([prefix, "GROUP"].concat(), binding.group));
        items.push(Item::from_u32([prefix, "BINDING"].concat(), binding.binding));
    }
    let count = resource.array.and_then(|array| array.count);
    items.extend(count.map(|count| Item::from_u32("COUNT", count)));
    if let ResourceKind::UniformBuffer { ty: Type::Array { stride, .. }, .. }
    | ResourceKind::StorageBuffer { ty: Type::Array { stride, .. }, .. } = resource.kind
    {
        items.push(Item::from_u32("ELEMENT_STRIDE", stride));
    }
    ItemGroup { name: resource.name.clone(), items }
}

/// An abstract type becomes the 32-bit type that WGSL would choose, if that can hold the value.
fn convert_constant(table: &StructTable, constant: &Constant) -> Option<Item> {
    let value = constant.value.as_ref()?;
    let convert_scalar = |scalar| {
        Some(match scalar {
            Scalar::AbstractInt if fits_32_bits(value) => Scalar::I32,
            Scalar::AbstractInt => Scalar::I64,
            Scalar::AbstractFloat if !fits_32_bits(value) => Scalar::F64,
            Scalar::AbstractFloat | Scalar::F16 => Scalar::F32,
            concrete => concrete,
        })
    };
    let value = ItemValue::Typed(table.convert_type(&constant.ty, &convert_scalar)?, value.clone());
    Some(Item { name: constant.name.clone(), value })
}

fn fits_32_bits(value: &ConstantValue) -> bool {
    match *value {
        ConstantValue::Bool(_) => true,
        ConstantValue::Int(value) => i32::try_from(value).is_ok(),
        ConstantValue::Uint(_) => false,
        ConstantValue::Float(value) => value == 0.0 || (value as f32).is_normal(),
        ConstantValue::Composite(ref elements) => elements.iter().all(fits_32_bits),
    }
}
