//! Which indices of binding arrays are proven uniform.

use crate::assert_valid;

const PRELUDE: &str = "
    enable wgpu_binding_array, subgroups, draw_index;
    struct Item { index: u32 }
    @group(0) @binding(0) var textures: binding_array<texture_2d<u32>>;
    @group(0) @binding(1) var<storage> items: binding_array<Item, 4>;
    @group(0) @binding(2) var<uniform> settings: Item;
    @group(0) @binding(3) var<storage, read_write> output: Item;
    var<workgroup> shared_index: u32;
    fn identity(value: u32) -> u32 { return value; }
    fn assign(pointer: ptr<function, u32>, value: u32) { *pointer = value; }
";

/// Asserts that the accesses of `declarations` whose text is in `expected` are the non-uniform
/// ones.
#[track_caller]
fn assert_non_uniform(declarations: &str, expected: &[&str]) {
    let source = format!("{PRELUDE}{declarations}");
    let module = assert_valid(&source).module;
    assert!(module.non_uniform_accesses.is_sorted());
    let accesses = module.non_uniform_accesses.iter();
    let actual: Vec<_> = accesses.map(|&id| &source[module.code[id].span.range()]).collect();
    assert_eq!(actual, expected, "in {declarations}");
}

fn build_compute_shader(body: &str) -> String {
    format!(
        "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) local: u32, \
         @builtin(workgroup_id) group: vec3u, @builtin(subgroup_id) subgroup: u32) {{ {body} }}"
    )
}

#[test]
fn an_index_is_uniform_if_its_sources_are() {
    for (index, is_uniform) in [
        ("settings.index + 1", true),
        ("group.x", true),
        ("items[settings.index].index", true),
        ("workgroupUniformLoad(&shared_index)", true),
        ("identity(group.y)", true),
        ("u64(group.x)", true),
        ("local", false),
        ("subgroup", false),
        ("subgroupBroadcastFirst(local)", false),
        ("shared_index", false),
        ("output.index", false),
        ("identity(local)", false),
        ("i64(local)", false),
    ] {
        let access = format!("textures[{index}]");
        let expected = (!is_uniform).then_some(access.as_str());
        assert_non_uniform(&build_compute_shader(&format!("_ = {access};")), expected.as_slice());
    }
}

#[test]
fn control_flow_matters_only_through_the_index() {
    for (body, expected) in [
        ("if local > 0 { _ = textures[group.x]; }", &[][..]),
        ("for (var i = 0u; i < settings.index; i++) { _ = textures[i]; }", &[]),
        ("var i = 0u; if local > 0 { i = 1; } _ = textures[i];", &["textures[i]"]),
        (
            "var i = 0u; loop { _ = textures[i]; i = local; if group.x > 0 { break; } }",
            &["textures[i]"],
        ),
        ("var i = local; assign(&i, group.x); _ = textures[i];", &[]),
        ("var i = 0u; assign(&i, local); _ = textures[i];", &["textures[i]"]),
        ("_ = textures[items[local].index];", &["items[local]", "textures[items[local].index]"]),
        ("let all = textures; _ = all[local];", &["all[local]"]),
        ("let all = &items; _ = all[local].index;", &["all[local]"]),
        ("return; _ = textures[local];", &[]),
    ] {
        assert_non_uniform(&build_compute_shader(body), expected);
    }
}

#[test]
fn a_parameter_is_uniform_if_every_argument_is() {
    let callees = "
        fn inner(a: u32, b: u32, c: ptr<function, u32>) { _ = textures[a]; _ = textures[b]; _ = \
                   textures[*c]; }
        fn outer(a: u32, b: u32, c: u32) { var copy = c; inner(a, identity(b), &copy); }
    ";
    for (body, expected) in [
        ("outer(1, group.x, settings.index);", &[][..]),
        ("if local > 0 { outer(1, 2, 3); }", &[]),
        ("outer(1, local, 3);", &["textures[b]"]),
        ("outer(local, 2, 3); outer(1, 2, local);", &["textures[a]", "textures[*c]"]),
    ] {
        assert_non_uniform(&format!("{callees}{}", build_compute_shader(body)), expected);
    }
}

#[test]
fn a_draw_is_one_invocation_group() {
    let shader = "@vertex fn main(@builtin(draw_index) draw: u32, @builtin(instance_index) \
                  instance: u32, @builtin(view_index) view: u32) -> @builtin(position) vec4f {
        _ = textures[draw]; _ = textures[instance]; _ = textures[view];
        return vec4f();
    }";
    assert_non_uniform(shader, &["textures[instance]", "textures[view]"]);
}
