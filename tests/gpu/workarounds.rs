//! Each driver workaround keeps WGSL's results. `dialect/matrices.rs` has the matrix stride.

use std::fmt::Debug;

use testkit::gpu::bytemuck::Pod;
use testkit::gpu::wgpu::{self, Features, TextureFormat, TextureViewDimension};
use testkit::gpu::{Buffer, Sampler, Shader, Texture, TextureSpec, assert_close, get_gpu};
use wgslc::{Options, Workarounds};

use crate::generate_random_floats;

/// Returns the options with only the workaround `name`, and with all, without and with `optimize`.
fn list_options(name: &str) -> impl Iterator<Item = Options> {
    let mut only = Workarounds::NONE;
    Workarounds::FLAGS.iter().find(|flag| flag.name() == name).unwrap().set(&mut only, true);
    let create = |workarounds| {
        [false, true].map(|optimize| Options { workarounds, optimize, ..Options::default() })
    };
    [only, Workarounds::ALL].into_iter().flat_map(create)
}

/// The source of a kernel in which `body` computes `out[index]` from `x`, which is `input[index]`.
fn format_kernel(declarations: &str, [input, output]: [&str; 2], body: &str) -> String {
    format!(
        "{declarations}
        @group(0) @binding(0) var<storage, read_write> out: array<{output}>;
        @group(0) @binding(1) var<storage> input: array<{input}>;
        fn evaluate(x: {input}) -> {output} {{ {body} }}
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
            out[id.x] = evaluate(input[id.x]);
        }}"
    )
}

fn dispatch_each<I: Pod, O: Pod>(shader: Shader, input: &[I]) -> Vec<O> {
    let output = Buffer::zeroed::<O>(input.len());
    let shader = shader.bind(0, 0, output.as_storage());
    shader.bind(0, 1, Buffer::new(input).as_read_only_storage()).dispatch([
        input.len() as u32,
        1,
        1,
    ]);
    output.read()
}

#[track_caller]
fn check_results<I: Pod, O: Pod + PartialEq + Debug>(
    name: &str,
    source: &str,
    input: &[I],
    compute_expected: impl Fn(I) -> O,
) {
    let expected: Vec<O> = input.iter().copied().map(compute_expected).collect();
    for options in list_options(name) {
        let actual: Vec<O> = dispatch_each(Shader::with_options(source, &options), input);
        assert_eq!(actual, expected, "{options:?}");
    }
}

const VECTORS: [[f32; 4]; 3] =
    [[-2.0, 0.25, 0.75, 3.0], [1.0, -1.0, 0.0, 0.5], [7.0, -0.5, -8.0, 0.125]];

#[test]
fn scalarized_min_max_and_clamp() {
    let body = "return min(x, x.wzyx) + 16 * max(x, x.yxwz) + 256 * saturate(x);";
    check_results(
        "scalarize_min_max_clamp",
        &format_kernel("", ["vec4f"; 2], body),
        &VECTORS,
        |x| {
            [0, 1, 2, 3].map(|i| {
                x[i].min(x[3 - i]) + 16.0 * x[i].max(x[i ^ 1]) + 256.0 * x[i].clamp(0.0, 1.0)
            })
        },
    );
}

#[test]
fn matrices_passed_by_pointer() {
    let declarations = "
        struct Pair { matrices: array<mat2x2f, 2> }
        fn combine(a: mat2x2f, scale: f32, pair: Pair) -> mat2x2f { return a * scale + pair.matrices[1]; }";
    let body = "var m = mat2x2f(x.xy, x.zw);
        for (var i = 0; i < 2; i++) { m = combine(m, 2, Pair(array(mat2x2f(), m))); }
        m = combine(m, 1, Pair(array(m, mat2x2f(1, 1, 1, 1))));
        return vec4(m[0], m[1]);";
    let source = format_kernel(declarations, ["vec4f"; 2], body);
    check_results("pass_matrices_by_pointer", &source, &VECTORS, |x| {
        x.map(|value| 9.0 * value + 1.0)
    });
}

#[test]
fn emulated_packing_of_normalized_bytes() {
    const NAME: &str = "emulate_4x8_norm_packing";
    let bytes = (0..=255u8).map(|byte| [byte, !byte, byte.rotate_left(3), byte ^ 0x80]);
    let bytes: Vec<_> = bytes.collect();
    for (format, scale, min) in [("snorm", 127.0f32, -1.0f32), ("unorm", 255.0, 0.0)] {
        let source = format_kernel("", ["vec4f", "u32"], &format!("return pack4x8{format}(x);"));
        check_results(NAME, &source, &VECTORS, |x| {
            x.map(|value| (0.5 + scale * value.clamp(min, 1.0)).floor() as i32 as u8)
        });
        let source = format_kernel("", ["u32", "vec4f"], &format!("return unpack4x8{format}(x);"));
        let decode = |&byte: &u8| if min < 0.0 { f32::from(byte as i8) } else { f32::from(byte) };
        let expected = bytes.as_flattened().iter().map(|byte| (decode(byte) / scale).max(min));
        let expected: Vec<f32> = expected.collect();
        for options in list_options(NAME) {
            let actual: Vec<[f32; 4]> =
                dispatch_each(Shader::with_options(&source, &options), &bytes);
            assert_close(actual.as_flattened(), &expected, 3e-7);
        }
    }
}

#[test]
fn wide_switches_keep_their_control_flow() {
    let body = "var sum = 0;
        for (var i = 0; i < 3; i++) {
            switch x + i {
                case -1, 5 { sum += 1; }
                case 3, default {
                    switch x { case -2147483648 { return -1; } case 2 { break; } default { sum += 10; } }
                    if i == 1 { break; }
                    sum += 100;
                }
                case 0 { continue; }
                case 1 {}
                case 6 { sum += 1000; }
            }
            sum *= 2;
        }
        return sum;";
    let input = [i32::MIN, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7];
    check_results("wide_switch_as_if", &format_kernel("", ["i32"; 2], body), &input, |x| {
        let add_iteration = |sum, i| match x + i {
            -1 | 5 => 2 * (sum + 1),
            0 => sum,
            1 => 2 * sum,
            6 => 2 * (sum + 1000),
            _ => 2 * (sum + 10 * i32::from(x != 2) + 100 * i32::from(i != 1)),
        };
        if x == i32::MIN { -1 } else { (0..3).fold(0, add_iteration) }
    });
}

#[test]
fn sign_bit_operations() {
    let source = format_kernel("", ["vec4f"; 2], "return vec4(-x.xy, abs(x.z), -abs(x.w));");
    let compute_expected = |[x, y, z, w]: [f32; 4]| [-x, -y, z.abs(), -w.abs()];
    check_results("float_sign_as_bits", &source, &VECTORS, compute_expected);
    if get_gpu().check_features(Features::SHADER_F16) {
        let body = "let h = vec4h(x); return vec4f(vec4(-h.xy, abs(h.z), -abs(h.w)));";
        let source = format_kernel("enable f16;", ["vec4f"; 2], body);
        check_results("float_sign_as_bits", &source, &VECTORS, compute_expected);
    }
}

#[test]
fn scalar_length_and_distance() {
    let source =
        format_kernel("", ["vec4f", "vec2f"], "return vec2(length(x.x), distance(x.y, x.z));");
    check_results("scalar_length_as_abs", &source, &VECTORS, |[x, y, z, _]| {
        [x.abs(), (y - z).abs()]
    });
}

#[test]
fn f16_saturate() {
    if get_gpu().check_features(Features::SHADER_F16) {
        let source =
            format_kernel("enable f16;", ["vec4f"; 2], "return vec4f(saturate(vec4h(x)));");
        check_results("f16_saturate_as_min_max", &source, &VECTORS, |x| {
            x.map(|value| value.clamp(0.0, 1.0))
        });
    }
}

#[test]
fn unsigned_zero_tests() {
    let source =
        format_kernel("", ["u32", "vec2u"], "return vec2u(u32(x == 0), u32(0 == (x & 1)));");
    check_results("zero_test_as_less_than", &source, &[0u32, 1, 2, 1 << 31, u32::MAX], |x| {
        [u32::from(x == 0), u32::from(x & 1 == 0)]
    });
}

#[test]
fn workgroup_atomics_are_zeroed_and_stored() {
    let body = "let initial = atomicAdd(&cells[x % 4], 9);
        atomicStore(&cells[x % 4], x);
        return vec2(initial, atomicLoad(&cells[x % 4]));";
    let source =
        format_kernel("var<workgroup> cells: array<atomic<u32>, 4>;", ["u32", "vec2u"], body);
    let input: Vec<u32> = (1..64).collect();
    let expected: Vec<_> = input.iter().map(|&x| [0, x]).collect();
    for name in ["atomic_store_as_exchange", "emulate_workgroup_zeroing"] {
        for mut options in list_options(name) {
            // The workaround overrides the feature, so the device need not have it.
            options.device.zero_workgroup_memory = options.workarounds.emulate_workgroup_zeroing;
            let actual: Vec<[u32; 2]> =
                dispatch_each(Shader::with_options(&source, &options), &input);
            assert_eq!(actual, expected);
        }
    }
}

/// Each invocation writes 1 if the nested reductions after a divergent branch equal the inner ones.
#[test]
fn subgroup_reductions_with_each_reconvergence_mode() {
    const SOURCE: &str = "enable subgroups;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(64) fn main(
            @builtin(local_invocation_index) index: u32, @builtin(subgroup_invocation_id) lane: u32,
        ) {
            if lane % 2 == 1 { out[index] = 7; }
            let lane_count = subgroupAdd(1u);
            out[index] = u32(subgroupMin(subgroupMax(lane)) == lane_count - 1 && lane_count >= 4)
                + subgroupMax(subgroupMin(lane));
        }";
    let gpu = get_gpu();
    if !gpu.check_features(Features::SUBGROUP) {
        return;
    }
    let modes = [
        Some(Options::default()),
        gpu.options_if_supported("maximal_reconvergence", |device| {
            &mut device.maximal_reconvergence
        }),
        gpu.options_if_supported("subgroup_uniform_control_flow", |device| {
            &mut device.subgroup_uniform_control_flow
        }),
    ];
    for Options { device, .. } in modes.into_iter().flatten() {
        for options in list_options("collapse_subgroup_min_max") {
            let output = Buffer::zeroed::<u32>(64);
            let shader = Shader::with_options(SOURCE, &Options { device, ..options });
            shader.bind(0, 0, output.as_storage()).dispatch([1, 1, 1]);
            assert_eq!(output.read::<u32>(), [1; 64]);
        }
    }
}

const SIZE: [i32; 2] = [5, 3];

fn create_linear_comparison() -> testkit::gpu::Binding {
    Sampler::from_descriptor(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::Less),
        ..Default::default()
    })
}

/// Evaluates `call` on a depth texture `t` with `depths`, for each `x` of `points`.
fn check_comparisons(
    name: &str,
    (ty, spec, depths): (&str, TextureSpec, &[u16]),
    call: &str,
    points: &[[f32; 4]],
    compute_expected: impl Fn([f32; 4]) -> f32,
) {
    let declarations = format!(
        "@group(0) @binding(2) var t: {ty}; @group(0) @binding(3) var s: sampler_comparison;"
    );
    let source = format_kernel(&declarations, ["vec4f", "f32"], &format!("return {call};"));
    let texture = Texture::new(spec).with_texels(depths);
    let expected: Vec<f32> = points.iter().copied().map(compute_expected).collect();
    for options in list_options(name) {
        let shader = Shader::with_options(&source, &options).bind(0, 2, texture.as_sampled());
        let actual: Vec<f32> = dispatch_each(shader.bind(0, 3, create_linear_comparison()), points);
        assert_close(&actual, &expected, 1e-4);
    }
}

#[test]
fn a_gathered_2d_comparison_is_bilinear() {
    let [width, height] = SIZE;
    let depths = generate_random_floats(1).map(|value| if value > 0.0 { u16::MAX } else { 0 });
    let depths: Vec<u16> = depths.take(2 * (width * height) as usize).collect();
    let points = generate_random_floats(2).zip(generate_random_floats(3)).take(200);
    let points: Vec<_> = points.map(|(u, v)| [u + 0.5, v + 0.5, 0.0, 0.0]).collect();
    let plane = TextureSpec::new_2d(TextureFormat::Depth16Unorm, width as u32, height as u32);
    let size = [width as u32, height as u32, 2];
    let array = TextureSpec { dimension: TextureViewDimension::D2Array, size, ..plane };
    for (texture, arguments, layer, offset) in [
        (("texture_depth_2d", plane, &depths[..depths.len() / 2]), "0.5", 0, [0, 0]),
        (("texture_depth_2d_array", array, &depths[..]), "1, 0.5, vec2(2, -1)", 1, [2, -1]),
    ] {
        let call = format!("textureSampleCompareLevel(t, s, x.xy, {arguments})");
        check_comparisons("gather_compare_2d", texture, &call, &points, |point| {
            let [columns, rows] = [0, 1].map(|axis| {
                let position = point[axis] * SIZE[axis] as f32 - 0.5;
                let (first, weight) =
                    (position.floor() as i32 + offset[axis], position - position.floor());
                [(first, 1.0 - weight), (first + 1, weight)]
            });
            let texels = columns.into_iter().flat_map(|column| rows.map(|row| (column, row)));
            let weighted = texels.map(|((x, x_weight), (y, y_weight))| {
                let index = (layer * height + y.clamp(0, height - 1)) * width + x.rem_euclid(width);
                x_weight * y_weight * f32::from(depths[index as usize] > 0)
            });
            weighted.sum()
        });
    }
}

/// The mean equals the linear filter where the four weights are equal, as at the center of a face.
#[test]
fn a_gathered_cube_array_comparison_is_the_mean() {
    let count_passing = |face: usize| face % 5;
    let depths =
        (0..48).map(|index| if index % 4 < count_passing(index / 4) { u16::MAX } else { 0 });
    let depths: Vec<u16> = depths.collect();
    let spec = TextureSpec {
        dimension: TextureViewDimension::CubeArray,
        size: [2, 2, 12],
        ..TextureSpec::new_2d(TextureFormat::Depth16Unorm, 2, 2)
    };
    // The last component is the face's index in the array.
    let points = (0..12u8).map(|face| {
        let mut point = [0.0, 0.0, 0.0, f32::from(face)];
        point[usize::from(face % 6 / 2)] = if face % 2 == 0 { 1.0 } else { -1.0 };
        point
    });
    check_comparisons(
        "gather_compare_cube_array",
        ("texture_depth_cube_array", spec, &depths),
        "textureSampleCompareLevel(t, s, x.xyz, u32(x.w) / 6, 0.5)",
        &points.collect::<Vec<_>>(),
        |point| count_passing(point[3] as usize) as f32 / 4.0,
    );
}
