//! Writes the attributes of an entry point. naga's writer omits `@early_depth_test`, and refers to a
//! variable by its name in the module and not by the identifier that it declares.

use super::naga::{self, ConservativeDepth, EarlyDepthTest, EntryPoint, ShaderStage};

/// Gives each variable a one-line name. The writer panics if an attribute's variable has no name.
pub(super) fn name_attribute_variables(module: &mut naga::Module) {
    for EntryPoint { mesh_info, task_payload, incoming_ray_payload, .. } in &module.entry_points {
        let mesh_output = mesh_info.as_ref().map(|mesh| mesh.output_variable);
        for variable in [mesh_output, *task_payload, *incoming_ray_payload].into_iter().flatten() {
            let name = module.global_variables[variable].name.get_or_insert_default();
            name.retain(|character| !character.is_control());
        }
    }
}

/// `variable_names` has the identifier of each global variable, by arena index.
pub(super) fn format_attributes(entry_point: &EntryPoint, variable_names: &[&str]) -> String {
    let get_name = |variable: naga::Handle<_>| variable_names[variable.index()];
    let [x, y, z] = entry_point.workgroup_size;
    let size = format!("@workgroup_size({x}, {y}, {z})");
    let mesh_output = entry_point.mesh_info.as_ref().map(|mesh| get_name(mesh.output_variable));
    let stage = match entry_point.stage {
        ShaderStage::Vertex => "@vertex".into(),
        ShaderStage::Fragment => "@fragment".into(),
        ShaderStage::Compute => format!("@compute {size}"),
        ShaderStage::Task => format!("@task {size}"),
        ShaderStage::Mesh => format!("@mesh({}) {size}", mesh_output.unwrap_or_default()),
        ShaderStage::RayGeneration => "@ray_generation".into(),
        ShaderStage::AnyHit => "@any_hit".into(),
        ShaderStage::ClosestHit => "@closest_hit".into(),
        ShaderStage::Miss => "@miss".into(),
    };
    let depth_test = entry_point.early_depth_test.map(|test| match test {
        EarlyDepthTest::Force => "force",
        EarlyDepthTest::Allow { conservative } => match conservative {
            ConservativeDepth::GreaterEqual => "greater_equal",
            ConservativeDepth::LessEqual => "less_equal",
            ConservativeDepth::Unchanged => "unchanged",
        },
    });
    let optional = [
        ("early_depth_test", depth_test),
        ("payload", entry_point.task_payload.map(get_name)),
        ("incoming_payload", entry_point.incoming_ray_payload.map(get_name)),
    ];
    optional.into_iter().fold(stage, |text, (attribute, argument)| match argument {
        Some(argument) => format!("{text} @{attribute}({argument})"),
        None => text,
    })
}
