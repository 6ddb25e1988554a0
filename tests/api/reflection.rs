//! Reflection of a shader's interface.

use wgslc::reflection::{ResourceKind, SampledPair};
use wgslc::{Binding, DepthRange, Device, Module, Options};

fn binding_at(binding: u32) -> Binding {
    Binding { group: 0, binding }
}

#[test]
fn pipeline_reflection_round_trips_through_json() {
    let source = "
        struct Light { @size(16) power: f32, axes: mat2x2f }
        struct Lights { count: atomic<u32>, all: array<Light> }
        @group(0) @binding(1) var<storage, read_write> lights: Lights;
        var<immediate> tint: vec3f;
        @id(3) override gain = 1.5;
        @fragment fn main(@location(2) @interpolate(flat) i: u32) -> @builtin(frag_depth) f32 {
            return lights.all[i].power * tint.x * gain;
        }";
    let reflection = wgslc::compile(source, &Options::default()).unwrap().reflection;
    let json = serde_json::to_string_pretty(&*reflection).unwrap();
    assert_eq!(serde_json::from_str::<wgslc::Reflection>(&json).unwrap(), *reflection);
    insta::assert_snapshot!(json);
}

fn list_pairs(pairs: &[SampledPair]) -> Vec<(Binding, Binding)> {
    pairs.iter().map(|pair| (pair.texture, pair.sampler)).collect()
}

#[test]
fn pairs_are_followed_through_parameters_and_lets() {
    let source = "
        @group(0) @binding(0) var a: texture_2d<f32>;
        @group(0) @binding(1) var b: texture_2d<f32>;
        @group(0) @binding(2) var s: sampler;
        @group(0) @binding(3) var t: sampler;
        fn gather(by: sampler, image: texture_2d<f32>) -> vec4f {
            let same = image;
            return textureGather(0, same, by, vec2f());
        }
        fn by_s(image: texture_2d<f32>) -> vec4f { return gather(s, image); }
        @fragment fn both() { _ = by_s(a) + gather(t, b); }
        @fragment fn neither() { _ = textureLoad(a, vec2u(), 0); _ = s; }";
    let module = Module::parse(source).unwrap();
    let [both, neither] = &module.reflection().entry_points[..] else { panic!("two entry points") };
    assert_eq!(
        list_pairs(&both.sampled_pairs),
        [(binding_at(0), binding_at(2)), (binding_at(1), binding_at(3))]
    );
    assert_eq!(neither.sampled_pairs, []);
    assert_eq!(
        neither.resources.iter().map(|resource| &resource.name).collect::<Vec<_>>(),
        ["a", "s"]
    );
}

#[test]
fn override_dependent_values_are_known_only_for_a_pipeline() {
    let source = "
        override n: u32;
        var<workgroup> fixed: u32;
        var<workgroup> sized: array<u32, n>;
        @compute @workgroup_size(4) fn plain() { fixed = 1; }
        @compute @workgroup_size(n) fn tuned() { sized[0] = fixed; }";
    let workgroups = |reflection: &wgslc::Reflection| -> Vec<_> {
        reflection
            .entry_points
            .iter()
            .map(|entry_point| (entry_point.workgroup_size, entry_point.workgroup_storage))
            .collect()
    };
    let module = Module::parse(source).unwrap();
    assert_eq!(workgroups(module.reflection()), [(Some([4, 1, 1]), Some(16)), (None, None)]);
    assert!(module.reflection().overrides[0].required);

    let (entry_point, overrides) = (Some("tuned".into()), vec![("n".into(), 5.0)]);
    let output = module.compile(&Options { entry_point, overrides, ..Options::default() }).unwrap();
    assert_eq!(workgroups(&output.reflection), [(Some([5, 1, 1]), Some(48))]);
    assert_eq!(output.reflection.entry_points[0].overrides, ["n"]);
}

#[test]
fn pipeline_reflects_remapped_bindings() {
    let source = "
        @group(0) @binding(0) var video: texture_external;
        @group(0) @binding(5) var<uniform> scale: f32;";
    let mut options = Options::default();
    options.bindings.moved.insert(binding_at(5), binding_at(9));
    let output = wgslc::compile(source, &options).unwrap();
    let [video, scale] = &output.reflection.resources[..] else { panic!("two resources") };
    let ResourceKind::ExternalTexture { plane1, params, .. } = video.kind else {
        panic!("{video:?}")
    };
    assert_eq!((plane1, params), (Some(binding_at(6)), Some(binding_at(7))));
    assert_eq!((scale.declared, scale.emitted), (binding_at(5), binding_at(9)));
    assert!(wgslc::disassemble(&output.words).unwrap().contains("OpDecorate %scale Binding 9"));
}

#[test]
fn a_runtime_sized_buffer_must_hold_its_largest_view() {
    let source = "
        @group(0) @binding(0) var<storage> bytes: buffer;
        fn wide(p: ptr<storage, buffer>) { _ = *bufferView<mat4x4f>(p, 0); }
        @fragment fn main() { _ = *bufferView<u32>(&bytes, 0); wide(&bytes); }";
    let module = Module::parse(source).unwrap();
    let kind = &module.reflection().entry_points[0].resources[0].kind;
    assert!(matches!(kind, ResourceKind::StorageBuffer { min_size: 64, .. }), "{kind:?}");
}

#[test]
fn every_resource_and_varying_kind_round_trips_through_json() {
    let source = "
        enable f16, dual_source_blending, clip_distances;
        @group(0) @binding(0) var<uniform> sized: buffer<32>;
        @group(0) @binding(1) var<storage> halves: array<array<vec3h, 2>>;
        @group(0) @binding(2) var compare: sampler_comparison;
        @group(0) @binding(3) var shadow: texture_depth_cube_array;
        @group(0) @binding(4) var samples: texture_multisampled_2d<i32>;
        @group(0) @binding(5) var volume: texture_storage_3d<rg8uint, read>;
        @group(1) @binding(0) var video: texture_external;
        override on = true;
        override size: u32;
        struct Placed {
            @builtin(position) @invariant at: vec4f,
            @builtin(clip_distances) clip: array<f32, 2>,
            @location(3) @interpolate(linear, centroid) shade: f16,
        }
        struct Blended { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
        @vertex fn place(@builtin(vertex_index) i: u32) -> Placed { return Placed(); }
        @fragment fn blend() -> Blended { return Blended(); }
        @compute @workgroup_size(size) fn count() {}";
    let module = Module::parse(source).unwrap();
    let json = serde_json::to_string(module.reflection()).unwrap();
    assert_eq!(&serde_json::from_str::<wgslc::Reflection>(&json).unwrap(), module.reflection());
    // One line for each resource and each output.
    let reflection = module.reflection();
    let resources = reflection.resources.iter().map(serde_json::to_string);
    let outputs = reflection.entry_points.iter().flat_map(|entry_point| &entry_point.outputs);
    let lines: Result<Vec<_>, _> = resources.chain(outputs.map(serde_json::to_string)).collect();
    insta::assert_snapshot!(lines.unwrap().join("\n"));
}

#[test]
fn unreachable_code_counts_as_static_use() {
    let source = "
        @group(0) @binding(0) var a: texture_2d<f32>;
        @group(0) @binding(1) var b: texture_2d<f32>;
        @group(0) @binding(2) var s: sampler;
        @group(0) @binding(3) var<storage> bytes: buffer;
        override base: f32;
        override derived = base * 2;
        override other = 1;
        @fragment fn main() {
            _ = false && textureSample(a, s, vec2f()).x > derived;
            return;
            let image = b;
            if true { return; by_s(image); }
            _ = *bufferView<vec4f>(&bytes, 0);
        }
        fn by_s(image: texture_2d<f32>) { return; _ = textureSample(image, s, vec2f()); }";
    let module = Module::parse(source).unwrap();
    let main = module.reflection().entry_point("main").unwrap();
    assert_eq!(
        list_pairs(&main.sampled_pairs),
        [(binding_at(0), binding_at(2)), (binding_at(1), binding_at(2))]
    );
    assert_eq!(main.overrides, ["base", "derived"]);
    let kind = &main.resource(binding_at(3)).unwrap().kind;
    assert!(matches!(kind, ResourceKind::StorageBuffer { min_size: 16, .. }), "{kind:?}");
}

#[test]
fn the_push_constant_range_covers_immediates_and_the_depth_range() {
    let source = "
        var<immediate> both: vec3f;
        var<immediate> alone: u32;
        @vertex fn shares() -> @builtin(position) vec4f { return both.xyzz; }
        @fragment fn writes() -> @builtin(frag_depth) f32 { return both.x; }
        @fragment fn apart() { _ = alone; }
        @fragment fn none() {}";
    let ranges = |depth_range| -> Vec<_> {
        let output =
            wgslc::compile(source, &Options { depth_range, ..Options::default() }).unwrap();
        let entry_points = output.reflection.entry_points.iter();
        entry_points
            .map(|entry_point| (entry_point.push_constant_size, entry_point.depth_range_offset))
            .collect()
    };
    assert_eq!(ranges(DepthRange::Unit), [(12, None), (12, None), (4, None), (0, None)]);
    let pushed = ranges(DepthRange::PushConstants { offset: 32 });
    assert_eq!(pushed, [(40, None), (40, Some(32)), (4, None), (0, None)]);
}

#[test]
fn a_storage_texture_has_the_format_of_the_view_to_bind() {
    let source = "
        @group(0) @binding(0) var canvas: texture_storage_2d<bgra8unorm, write>;
        @fragment fn main() { textureStore(canvas, vec2u(), vec4f()); }";
    for (rgba_view_of_bgra, expected) in [(false, "bgra8unorm"), (true, "rgba8unorm")] {
        let options = Options { rgba_view_of_bgra, ..Options::default() };
        let reflection = wgslc::compile(source, &options).unwrap().reflection;
        let json = serde_json::to_value(&reflection).unwrap();
        assert_eq!(json["resources"][0]["format"], expected);
        assert_eq!(json["entry_points"][0]["resources"], json["resources"]);
    }
}

#[test]
fn capabilities_and_extensions_match_the_module() {
    let source = "@fragment fn main(@builtin(sample_index) i: u32) {
        if i == 0 { discard; }
        _ = dpdx(f32(i));
    }";
    let output = wgslc::compile(source, &Options { device: Device::ALL, ..Options::default() });
    let output = output.unwrap();
    let listing = testkit::spirv::disassemble(&output.words).unwrap();
    let operands = |op| -> Vec<_> {
        listing.lines().filter_map(|line| Some(line.split_once(op)?.1.trim_matches('"'))).collect()
    };
    assert_eq!(output.reflection.capabilities, operands("OpCapability "));
    assert_eq!(output.reflection.extensions, operands("OpExtension "));
    assert_eq!(output.reflection.extensions, ["SPV_EXT_demote_to_helper_invocation"]);
}

#[test]
fn the_minimum_size_of_a_word_backed_buffer_is_whole_words() {
    let standard_layout = wgslc::Device { standard_uniform_layout: true, ..Default::default() };
    for (declaration, access, expected_sizes) in [
        ("<storage> data: buffer", "*bufferView<f16>(&data, 0)", [4, 4]),
        ("<storage> data: buffer", "bufferView<array<f16, 3>>(&data, 0)[2]", [8, 8]),
        ("<storage> data: buffer", "bufferArrayView<array<f16>>(&data, 0, 2)[0]", [4, 4]),
        ("<storage> data: buffer<6>", "*bufferView<f16>(&data, 4)", [8, 8]),
        ("<uniform> data: buffer<2>", "*bufferView<f16>(&data, 0)", [4, 4]),
        ("<uniform> data: array<f16, 3>", "data[2]", [8, 6]),
        ("<uniform> data: vec3h", "data.z", [6, 6]),
        ("<storage> data: array<f16>", "data[0]", [2, 2]),
    ] {
        let source = format!(
            "enable f16;
             @group(0) @binding(0) var{declaration};
             @fragment fn main() -> @location(0) f16 {{ return {access}; }}"
        );
        let sizes = [wgslc::Device::default(), standard_layout].map(|device| {
            let options = wgslc::Options { device, ..Default::default() };
            match wgslc::compile(&source, &options).unwrap().reflection.resources[0].kind {
                ResourceKind::UniformBuffer { min_size, .. }
                | ResourceKind::StorageBuffer { min_size, .. } => min_size,
                ref kind => panic!("{kind:?} is not a buffer"),
            }
        });
        assert_eq!(sizes, expected_sizes, "{source}");
    }
}

#[test]
fn constants_and_unused_structures_are_reflected() {
    let module = wgslc::Module::parse(
        "struct Unused { flag: bool } struct Block { count: u32 }
         @group(0) @binding(0) var<uniform> block: Block;
         const LATE = EARLY * 2.0; const EARLY = 3;
         const TABLE = array(vec2u(1, 2), vec2u()); const FLAG = Unused(true);
         const HUGE = array<u32, 100000000>();
         fn get_fraction() -> f32 { const local = 1.5; return modf(local).fract; }",
    );
    let reflection = module.as_ref().unwrap().reflection();
    let structs = reflection.structs.iter().map(|ty| (&*ty.name, ty.host_shareable));
    assert_eq!(structs.collect::<Vec<_>>(), [("Block", true), ("Unused", false)]);
    let values = reflection.constants.iter().map(|constant| (&constant.name, &constant.value));
    assert_eq!(
        serde_json::to_string(&values.collect::<Vec<_>>()).unwrap(),
        r#"[["LATE",6.0],["EARLY",3],["TABLE",[[1,2],[0,0]]],["FLAG",[true]],["HUGE",null]]"#
    );
    let json = serde_json::to_string(reflection).unwrap();
    assert_eq!(&serde_json::from_str::<wgslc::Reflection>(&json).unwrap(), reflection);
}
