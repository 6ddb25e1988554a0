//! The runtime effect of each option.
//!
//! Options specific to one feature are tested with it: `discard`, workgroup zeroing, `f16` stage
//! I/O, uniform layouts and `bgra8unorm`. A shader that needs a disabled check has undefined
//! behavior, so only `tests/lowering` can verify that the check is removed.

use testkit::gpu::wgpu::TextureFormat;
use testkit::gpu::{Buffer, Draw, Shader, Texture, apply_test_environment, get_gpu};
use testkit::spirv;
use wgslc::{Binding, Options, Safety, SpirvVersion};

use crate::stages::render_pixels;

fn compile_words(source: &str, options: &Options) -> Vec<u32> {
    wgslc::compile(source, &apply_test_environment(options)).unwrap().words
}

/// Runs `declarations` with `input`, which is also the texels of `image`, and returns `out`.
fn run_shader(options: &Options, declarations: &str, input: [u32; 4]) -> [u32; 4] {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: vec4u;
        @group(0) @binding(1) var<storage> input: array<u32>;
        @group(0) @binding(2) var image: texture_2d<u32>;
        {declarations}"
    );
    let (words, out) = (compile_words(&source, options), Buffer::zeroed::<u32>(4));
    let shader = Shader::try_from_words(spirv::get_min_environment(&words), words).unwrap();
    shader
        .bind(0, 0, out.as_storage())
        .bind(0, 1, Buffer::new(&input).as_read_only_storage())
        .bind(0, 2, Texture::new_2d(TextureFormat::R32Uint, 4, 1).with_texels(&input).as_sampled())
        .dispatch([1, 1, 1]);
    out.read()[0]
}

fn evaluate_expression(options: &Options, expression: &str, input: [u32; 4]) -> [u32; 4] {
    run_shader(
        options,
        &format!("@compute @workgroup_size(1) fn main() {{ out = {expression}; }}"),
        input,
    )
}

#[test]
fn entry_point_option_emits_only_that_entry_point() {
    const SOURCE: &str = "
        @compute @workgroup_size(1) fn first() { out = vec4(1); }
        @compute @workgroup_size(1) fn second() { out = vec4(2); }";
    for (name, expected) in [("first", 1), ("second", 2)] {
        // The harness names no entry point, which wgpu allows only if there is exactly one.
        let options = Options { entry_point: Some(name.into()), ..Options::default() };
        assert_eq!(run_shader(&options, SOURCE, [0; 4]), [expected; 4]);
    }
}

#[test]
fn overrides_are_set_by_name_or_id_and_propagate_to_dependents() {
    const SOURCE: &str = "
        override base = 1u;
        @id(7) override is_on = false;
        override derived = base * 10;
        override kept = 2.5;
        @compute @workgroup_size(1) fn main() { out = vec4(base, u32(is_on), derived, u32(kept * 2)); }";
    assert_eq!(run_shader(&Options::default(), SOURCE, [0; 4]), [1, 0, 10, 5]);
    let overrides = vec![("base".into(), 4.0), ("7".into(), 1.0)];
    assert_eq!(
        run_shader(&Options { overrides, ..Options::default() }, SOURCE, [0; 4]),
        [4, 1, 40, 5]
    );
}

/// Exercises every operation that has a safety check, without triggering any check.
const WELL_DEFINED_SHADER: &str = "
    struct Pair { values: array<u32, 2> }
    var<workgroup> staged: Pair;
    @compute @workgroup_size(1) fn main() {
        staged = Pair(array(input[0], input[1]));
        workgroupBarrier();
        var steps = 0u;
        for (var n = input[1]; n != 1; steps++) { n = select(n / 2, 3 * n + 1, n % 2 == 1); }
        let quotient = i32(input[1]) / -i32(input[2]);
        out = vec4(staged.values[input[0]], steps, u32(-quotient), textureLoad(image, vec2(input[2], 0), 0).x);
    }";

#[track_caller]
fn assert_correct_output(options: &Options) {
    assert_eq!(
        run_shader(options, WELL_DEFINED_SHADER, [1, 27, 3, 8]),
        [27, 111, 9, 8],
        "with {options:?}"
    );
}

#[test]
fn every_version_runs() {
    for &version in SpirvVersion::ALL {
        if get_gpu().check_support(
            &format!("SPIR-V {version:?}"),
            version <= get_gpu().vulkan_features.max_spirv_version,
        ) {
            let device = get_gpu().vulkan_features.device;
            assert_correct_output(&Options { version, ..Options::default() });
            assert_correct_output(&Options { version, device, ..Options::default() });
        }
    }
}

#[test]
fn a_stripped_shader_runs() {
    assert_correct_output(&Options { strip: true, ..Options::default() });
}

#[test]
fn well_defined_shader_runs_with_each_check_disabled() {
    for safety in [
        Safety { index_bounds: false, ..Safety::ALL },
        Safety { texture_bounds: false, ..Safety::ALL },
        Safety { division: false, ..Safety::ALL },
        Safety { loop_bounds: false, ..Safety::ALL },
        Safety { workgroup_zeroing: false, ..Safety::ALL },
        Safety::NONE,
    ] {
        assert_correct_output(&Options { safety, ..Options::default() });
    }
}

#[test]
fn precise_floats_round_after_every_operation() {
    const SOURCE: &str = "@compute @workgroup_size(1) fn main() {
        let x = bitcast<vec4f>(vec4(input[0], input[1], input[2], input[3]));
        out = bitcast<vec4u>(vec4(x.x * x.x - x.y, (x.w + x.z) - x.z, 0, 0));
    }";
    // Fused, the first is 2^-24. Reordered, the second is 1.
    let input = [1.0 + 2f32.powi(-12), 1.0 + 2f32.powi(-11), 1e10, 1.0].map(f32::to_bits);
    let options = Options { precise_floats: true, ..Options::default() };
    assert_eq!(run_shader(&options, SOURCE, input).map(f32::from_bits), [0.0; 4]);
}

#[test]
fn flip_y_inverts_the_image_and_triangles_need_no_point_size() {
    const TOP_HALF: &str = "
        @vertex fn transform(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4(f32(i & 1) * 4 - 1, f32(i & 2), 0, 1);
        }
        @fragment fn shade() -> @location(0) vec4f { return vec4(1); }";
    let render_rows =
        |options| render_pixels(&Shader::with_options(TOP_HALF, &options), [1, 2], Draw::default());
    let (covered, uncovered) = ([1.0; 4], [0.0; 4]);
    assert_eq!(render_rows(Options::default()), [covered, uncovered]);
    assert_eq!(render_rows(Options { flip_y: true, ..Options::default() }), [uncovered, covered]);
    assert_eq!(
        render_rows(Options { omit_point_size: true, ..Options::default() }),
        [covered, uncovered]
    );
}

#[test]
fn remapped_bindings_can_be_swapped() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage, read_write> out: u32;
        @group(0) @binding(1) var<uniform> tens: u32;
        @group(1) @binding(0) var<uniform> ones: u32;
        @compute @workgroup_size(1) fn main() { out = 10 * tens + ones; }";
    let [first, second] = [(0, 1), (1, 0)].map(|(group, binding)| Binding { group, binding });
    let mut options = Options::default();
    options.bindings.moved.extend([(first, second), (second, first)]);
    let out = Buffer::zeroed::<u32>(1);
    Shader::from_words(compile_words(SOURCE, &options))
        .bind(0, 0, out.as_storage())
        .bind(0, 1, Buffer::new(&[2u32]).as_uniform())
        .bind(1, 0, Buffer::new(&[4u32]).as_uniform())
        .dispatch([1, 1, 1]);
    assert_eq!(out.read::<u32>(), [42]);
}

#[test]
fn robust_access_reads_zero_where_clamping_reads_the_last_element() {
    let out_of_bounds_loads =
        "vec4(input[input[0]], textureLoad(image, vec2(input[0], 0), 0).x, 0, 0)";
    let input = [1000, 2, 3, 4];
    assert_eq!(evaluate_expression(&Options::default(), out_of_bounds_loads, input), [4, 4, 0, 0]);
    if let Some(options) = get_gpu()
        .options_if_supported("robust_buffer_access", |device| &mut device.robust_buffer_access)
    {
        assert_eq!(evaluate_expression(&options, out_of_bounds_loads, input), [0, 4, 0, 0]);
    }
    if let Some(options) = get_gpu()
        .options_if_supported("robust_image_access", |device| &mut device.robust_image_access)
    {
        assert_eq!(evaluate_expression(&options, out_of_bounds_loads, input), [4, 0, 0, 0]);
    }
}

#[test]
fn packed_dot_product_polyfills_match_native_instructions() {
    let products = "vec4(dot4U8Packed(input[0], input[1]), u32(dot4I8Packed(input[0], input[1])),
        dot4U8Packed(input[2], input[3]), u32(dot4I8Packed(input[2], input[3])))";
    let input = [0x01ff_0380, 0x0502_fe7f, 0x8080_8080, 0x8080_8080];
    let signed: i32 = 5 - 2 - 3 * 2 - 128 * 127;
    let expected = [5 + 255 * 2 + 3 * 254 + 128 * 127, signed as u32, 1 << 16, 1 << 16];
    let native_options = get_gpu()
        .options_if_supported("integer_dot_product", |device| &mut device.integer_dot_product);
    for options in [Options::default()].into_iter().chain(native_options) {
        assert_eq!(
            evaluate_expression(&options, products, input),
            expected,
            "with {:?}",
            options.device
        );
    }
}
