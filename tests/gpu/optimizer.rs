//! The results of the shorter forms that `optimize` selects, which `tests/lowering` identifies.

use testkit::gpu::wgpu::vertex_attr_array;
use testkit::gpu::{Buffer, Draw, Shader, VertexBuffer};
use wgslc::Options;

use crate::stages::render_pixels;

fn compile_optimized(source: &str) -> Shader {
    Shader::with_options(source, &Options { optimize: true, ..Options::default() })
}

/// Runs `body`, in which word `n` of the uniform buffer `input` holds the float `n`.
fn run_kernel(members: &str, body: &str) -> Vec<f32> {
    let source = format!(
        "struct Input {{ {members} }}
        @group(0) @binding(0) var<storage, read_write> out: array<vec4f, 2>;
        @group(0) @binding(1) var<uniform> input: Input;
        @compute @workgroup_size(1) fn main() {{ {body} }}"
    );
    let (out, input) = (Buffer::zeroed::<f32>(8), Vec::from_iter((0..64u8).map(f32::from)));
    compile_optimized(&source)
        .bind(0, 0, out.as_storage())
        .bind(0, 1, Buffer::new(&input).as_uniform())
        .dispatch([1, 1, 1]);
    out.read()
}

#[test]
fn extracts_from_a_whole_uniform_buffer_read_the_declared_offsets() {
    let members = "a: f32, b: f32, c: vec4f, d: mat4x4f, e: mat3x3f, f: vec2f, g: f32, h: f32";
    let body = "
        out[0] = vec4(input.b, input.d[2].y, input.e[1].z, input.f.y);
        if input.b > 0 { out[1] = input.d[u32(input.b)] + input.h; }";
    assert_eq!(run_kernel(members, body), [1.0, 17.0, 30.0, 37.0, 51.0, 52.0, 53.0, 54.0]);
}

#[test]
fn packed_operations_and_inserts_keep_each_component() {
    let body = "
        let a = input.a;
        let b = input.b;
        out[0] = vec4(7, 20 - a.w * input.c, 30 - a.y * input.c, 9);
        out[1] = vec4(b.x, input.c, b.zw);";
    let expected = [7.0, -4.0, 22.0, 9.0, 4.0, 8.0, 6.0, 7.0];
    assert_eq!(run_kernel("a: vec4f, b: vec4f, c: f32", body), expected);
}

#[test]
fn an_index_into_a_transposed_constant_array_is_clamped() {
    let body = "
        var table = array(vec2f(1, 2), vec2f(3, 4), vec2f(5, 6));
        out[0] = vec4(table[u32(input.a.x)], table[u32(input.a.y)]);
        out[1] = vec4(table[u32(input.a.w)], table[-i32(input.a.y)]);";
    assert_eq!(run_kernel("a: vec4f", body), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 5.0, 6.0]);
}

#[test]
fn merged_copied_and_shared_stage_variables_carry_their_attributes() {
    const SOURCE: &str = "
        struct Between { @builtin(position) position: vec4f, @location(0) color: vec4f,
            @location(1) product: vec2f }
        @vertex fn transform(
            @builtin(vertex_index) i: u32,
            @location(0) color: vec4f,
            @location(2) first: vec2f,
            @location(3) second: vec2f,
        ) -> Between {
            let position = vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
            return Between(position, color, mat2x2(first, second) * vec2(1, 10));
        }
        @fragment fn shade(in: Between) -> @location(0) vec4f {
            return round(in.color + vec4(in.product, 0, 0));
        }";
    let attributes = vertex_attr_array![3 => Float32x2, 2 => Float32x2, 0 => Float32x4];
    let vertex = [1.0f32, 2.0, 3.0, 4.0, 100.0, 200.0, 300.0, 400.0];
    let vertex_buffers = vec![VertexBuffer::new(&[vertex; 3], &attributes)];
    let draw = Draw { vertex_buffers, ..Draw::default() };
    let pixels = render_pixels(&compile_optimized(SOURCE), [1, 1], draw);
    assert_eq!(pixels, [[113.0, 224.0, 300.0, 400.0]]);
}
