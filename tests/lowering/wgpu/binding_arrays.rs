//! Binding arrays: their counts, their clamps and `NonUniform`.

use wgslc::{Binding, Options};

use super::{compile_shader, compile_shader_with, try_compile};
use crate::capabilities::assert_capabilities;
use crate::{Listing, configure_safety};

const TEXTURES: &str = "@group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 4>;
    @group(0) @binding(1) var samplers: binding_array<sampler, 2>;";
const UNSIZED: &str = "@group(0) @binding(0) var textures: binding_array<texture_2d<f32>>;";
const BUFFERS: &str = "struct Items { count: atomic<u32>, items: array<u32> }
    @group(0) @binding(0) var<storage, read_write> buffers: binding_array<Items, 4>;";

/// A fragment shader in which `id` is not uniform.
fn format_shader(declarations: &str, body: &str) -> String {
    format!(
        "{declarations} @fragment fn main(@location(0) @interpolate(flat) id: u32) {{ {body} }}"
    )
}

/// The opcodes of the instructions that are decorated with `NonUniform`, in order.
fn list_non_uniform(listing: &Listing) -> String {
    let is_decorated = |id: &String| listing.count(&format!("Decorate {id} NonUniform")) > 0;
    let decorated =
        listing.instructions.iter().filter(|inst| inst.result.as_ref().is_some_and(is_decorated));
    decorated.map(|inst| inst.op.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_an_index_that_may_vary_is_non_uniform() {
    for (texture, sampler, expected) in [
        ("1", "0", ""),
        ("u", "v", ""),
        ("id", "v", "CopyObject AccessChain Load SampledImage"),
        ("u", "id", "CopyObject AccessChain Load SampledImage"),
        ("out[1]", "0", "CopyObject AccessChain Load SampledImage"),
    ] {
        let body = format!(
            "out[0] = u32(textureSample(textures[{texture}], samplers[{sampler}], fv.xy).x);"
        );
        let source = format_shader(TEXTURES, &body);
        for optimize in [false, true] {
            let listing = compile_shader_with(&Options { optimize, ..Options::default() }, &source);
            assert_eq!(list_non_uniform(&listing), expected, "{listing}");
        }
    }
}

#[test]
fn the_index_is_clamped_before_it_is_marked() {
    let source = format_shader(TEXTURES, "out[0] = textureNumLevels(textures[id]);");
    compile_shader(&source).assert_computes("AccessChain(textures, CopyObject(UMin(id, 3)))");
    compile_shader_with(&configure_safety(|safety| safety.index_bounds = false), &source)
        .assert_computes("AccessChain(textures, CopyObject(id))");
}

#[test]
fn the_binding_map_gives_the_count() {
    let mut options = Options::default();
    options.bindings.array_counts.insert(Binding { group: 0, binding: 0 }, 10.try_into().unwrap());
    for declarations in [UNSIZED, TEXTURES] {
        let source = format_shader(declarations, "out[0] = textureNumLevels(textures[u]);");
        compile_shader_with(&options, &source)
            .assert_computes("AccessChain(textures, UMin(u, 9))")
            .assert_contains("TypeArray %uint_10")
            .assert_absent("Capability RuntimeDescriptorArray");
        assert!(try_compile(&options, &source).unwrap().warnings.is_empty());
    }
}

#[test]
fn an_index_that_has_no_count_is_reported() {
    let count_warnings = |options: &Options, index: &str| {
        let body = format!(
            "out[0] = textureNumLevels(textures[{index}]) + textureNumLevels(textures[{index}]);"
        );
        let warnings = try_compile(options, &format_shader(UNSIZED, &body)).unwrap().warnings;
        warnings
            .iter()
            .filter(|warning| warning.message.contains("`textures` cannot be clamped"))
            .count()
    };
    assert_eq!(count_warnings(&Options::default(), "u"), 1);
    assert_eq!(count_warnings(&Options::default(), "0"), 0);
    assert_eq!(count_warnings(&configure_safety(|safety| safety.index_bounds = false), "u"), 0);
}

#[test]
fn each_buffer_has_its_own_length() {
    let listing =
        compile_shader(&format_shader(BUFFERS, "buffers[id].items[u] = buffers[v].items[u];"));
    listing
        .assert_computes("ArrayLength(AccessChain(buffers, CopyObject(UMin(id, 3))), 1)")
        .assert_computes("ArrayLength(AccessChain(buffers, UMin(v, 3)), 1)");
    assert_eq!(list_non_uniform(&listing), "CopyObject AccessChain AccessChain", "{listing}");
}

#[test]
fn a_write_to_one_buffer_invalidates_the_others() {
    let body = "buffers[u].items[0] = 1; buffers[v].items[0] = 2; out[0] = buffers[u].items[0];";
    compile_shader(&format_shader(BUFFERS, body)).assert_in_order(&[
        "Store %uint_2",
        "Load %uint",
        "Store",
    ]);
}

#[test]
fn a_callee_marks_the_index_that_it_is_passed() {
    let callee = "fn count_levels(t: texture_2d<f32>) -> u32 { return textureNumLevels(t); }";
    let body = "out[0] = count_levels(textures[id]) + count_levels(textures[u]) + count_levels(textures[2]);";
    let listing = compile_shader(&format_shader(&format!("{TEXTURES} {callee}"), body));
    listing.assert_count(2, "FunctionParameter %uint").assert_count(2, "UMin");
    assert_eq!(list_non_uniform(&listing), "CopyObject AccessChain Load", "{listing}");

    let callee = "fn get_length(p: ptr<storage, array<u32>, read_write>, x: u32) -> u32 { return arrayLength(p) + x; }";
    compile_shader(&format_shader(
        &format!("{BUFFERS} {callee}"),
        "out[0] = get_length(&buffers[id].items, u);",
    ))
    .assert_computes("ArrayLength(AccessChain(buffers, CopyObject(p_index)), 1)");
}

#[test]
fn uniform_buffers_have_the_std140_forms() {
    for (members, access, pattern) in [
        ("m: mat2x2f", "m[u].x", "MemberName \"m_col1\""),
        ("a: array<f32, 5>", "a[u]", "TypeArray %v4uint %uint_2"),
    ] {
        let declarations = format!(
            "struct S {{ {members} }} @group(0) @binding(0) var<uniform> blocks: binding_array<S, 2>;
             fn read(p: ptr<uniform, S>) -> f32 {{ return p.{access}; }}"
        );
        let body = format!("out[0] = u32(blocks[id].{access} + read(&blocks[id]));");
        compile_shader(&format_shader(&declarations, &body)).assert_contains(pattern);
    }
}

#[test]
fn capabilities_depend_on_the_element_and_the_index() {
    let images =
        "@group(0) @binding(0) var images: binding_array<texture_storage_2d<r32uint, atomic>, 4>;";
    for (declarations, body, names) in [
        (TEXTURES, "_ = textures[1];", ""),
        (UNSIZED, "_ = textures[1];", "RuntimeDescriptorArray"),
        (
            TEXTURES,
            "out[0] = textureNumLevels(textures[u]);",
            "ImageQuery SampledImageArrayDynamicIndexing",
        ),
        (
            BUFFERS,
            "atomicAdd(&buffers[id].count, 1);",
            "ShaderNonUniform StorageBufferArrayNonUniformIndexing",
        ),
        (
            images,
            "textureAtomicOr(images[id], uv.xy, u);",
            "ImageQuery ShaderNonUniform StorageImageArrayNonUniformIndexing",
        ),
    ] {
        assert_capabilities(&compile_shader(&format_shader(declarations, body)), names);
    }
}

#[test]
fn a_guarded_descriptor_is_accessed_only_behind_its_branch() {
    let declarations =
        "struct S { x: u32 } @group(0) @binding(0) var<storage> blocks: binding_array<S, 4>;";
    for body in [
        "out[0] = u32(u < v && blocks[u].x == 1);",
        "var x = 0u; if u < v { x = blocks[3].x; } out[0] = x;",
    ] {
        let options = Options { optimize: true, ..Options::default() };
        let listing = compile_shader_with(&options, &format_shader(declarations, body));
        assert!(listing.is_conditional("AccessChain %blocks"), "{listing}");
    }
}
