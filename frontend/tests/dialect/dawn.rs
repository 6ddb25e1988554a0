//! What the `dawn` dialect accepts besides subgroup matrices, and what it does not.

use wgslc_ir::{Dialect, Extension, Features, Usage, collect_usages};

use crate::{DAWN, WGPU, assert_rejected_with, assert_valid_with, collect_errors, names_flag};

const BINDING: &str = "@group(0) @binding(0)";

#[test]
fn a_sized_binding_array_needs_no_directive() {
    let source = format!(
        "{BINDING} var textures: binding_array<texture_2d<f32>, 4>;
         @fragment fn f(@location(0) @interpolate(flat) i: u32) {{
             _ = textures;
             _ = textureLoad(textures[i], vec2(0), 0) + textureLoad(textures[3], vec2(0), 0);
         }}"
    );
    assert_eq!(assert_valid_with(&source, DAWN).module.non_uniform_accesses.len(), 1);
    assert_rejected_with(&source.replace("[3]", "[4]"), DAWN, "out of bounds");
}

#[test]
fn a_binding_array_can_be_a_parameter() {
    let source = format!(
        "alias Textures = binding_array<texture_2d<f32>, 4>;
         {BINDING} var textures: Textures;
         @group(0) @binding(1) var linear: sampler;
         fn sample(all: Textures, i: u32) -> vec4f {{ return textureSample(all[i], linear, vec2f()); }}
         fn forward(all: Textures) {{ let same = all; _ = same; _ = sample(same, 1); }}
         @fragment fn f() {{ forward(textures); }}"
    );
    let usages = collect_usages(&assert_valid_with(&source, DAWN).module).unwrap();
    assert!(matches!(usages.as_slice().concat()[..], [Usage::Sampled { .. }]));
    let other_count =
        source.replace("textures: Textures", "textures: binding_array<texture_2d<f32>, 5>");
    assert_rejected_with(&other_count, DAWN, "expected `Textures`");
    assert_rejected_with(&source.replace("_ = same;", "_ = *same;"), DAWN, "needs a pointer");
}

#[test]
fn the_features_and_departures_of_wgpu_are_errors() {
    let extensions = Extension::ALL.iter().filter(|extension| extension.dialect() == Dialect::Wgpu);
    let directives = extensions.map(|extension| format!("enable {extension};"));
    let sources = [
        format!("{BINDING} var textures: binding_array<texture_2d<f32>>;"),
        "alias M = coop_mat8x8<f32, A>;".into(),
        "const a = 1li;".into(),
        "fn f() { let a = 0xFFFFFFFF; }".into(),
        "fn f() { _ = subgroupAdd(1u); }".into(),
    ];
    for source in directives.chain(sources) {
        let errors = collect_errors(&source, DAWN);
        assert!(errors.iter().all(names_flag), "{source}\nhas {errors:#?}");
    }
}

#[test]
fn other_dialects_name_the_flag() {
    for source in [
        "enable chromium_experimental_subgroup_matrix;",
        "requires sized_binding_array;",
        "alias M = subgroup_matrix_left<u8, 8, 8>;",
        "fn f() { _ = subgroupMatrixScalarAdd(1, 2); }",
    ] {
        for features in [Features::ALL, WGPU] {
            let errors = collect_errors(source, features);
            assert!(errors[0].notes[0].contains("`--dialect dawn`"), "{source}\nhas {errors:#?}");
        }
    }
}

#[test]
fn the_matrix_rule_is_unknown_in_the_default_dialect() {
    let source = "diagnostic(off, subgroup_matrix_uniformity);";
    assert_eq!(assert_valid_with(source, DAWN).warnings, []);
    let warnings = assert_valid_with(source, Features::ALL).warnings;
    assert_eq!(warnings[0].message, "unknown diagnostic rule `subgroup_matrix_uniformity`");
}
