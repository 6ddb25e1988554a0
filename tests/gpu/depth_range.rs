//! `frag_depth` is clamped to the range that the host supplies.

use testkit::gpu::wgpu::{Features, TextureFormat};
use testkit::gpu::{DepthTarget, Draw, Shader, Texture, TextureSpec, assert_close, get_gpu};
use wgslc::{DepthRange, Options};

/// Returns the depths of four pixels, for which the shader outputs `0.3 * x + bias`.
fn render_depths(declarations: &str, offset: u32, push_constants: &[f32]) -> Vec<f32> {
    let source = format!(
        "{declarations}
         @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
             return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, f32(bias.x), 1);
         }}
         @fragment fn shade(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {{
             return 0.3 * floor(position.x) + f32(bias.x);
         }}"
    );
    let options =
        Options { depth_range: DepthRange::PushConstants { offset }, ..Options::default() };
    let depth = Texture::new(TextureSpec::new_2d(TextureFormat::Depth32Float, 4, 1));
    let draw = Draw { depth: Some(DepthTarget::new(&depth)), ..Draw::default() };
    Shader::with_options(&source, &options).with_immediates(push_constants).draw(&draw);
    depth.read(0)
}

#[test]
fn range_is_read_from_push_constants() {
    let actual = render_depths("const bias = vec2f();", 4, &[9.0, 0.25, 0.75]);
    assert_close(&actual, &[0.25, 0.3, 0.6, 0.75], 1e-6);
}

#[test]
fn range_is_placed_after_the_shaders_immediates() {
    let actual = render_depths("var<immediate> bias: vec2f;", 12, &[0.1, 9.0, 9.0, 0.25, 0.75]);
    assert_close(&actual, &[0.25, 0.4, 0.7, 0.75], 1e-6);
}

#[test]
fn range_is_placed_after_word_backed_immediates() {
    if get_gpu().check_features(Features::SHADER_F16) {
        // 0x3000 is 0.125 as an `f16`.
        let push_constants = [f32::from_bits(0x3c00_3000), 9.0, 0.25, 0.75];
        let actual = render_depths("enable f16; var<immediate> bias: vec3h;", 8, &push_constants);
        assert_close(&actual, &[0.25, 0.425, 0.725, 0.75], 1e-6);
    }
}
