//! `f64`.

use testkit::gpu::Buffer;
use testkit::gpu::wgpu::Features;

use super::{Builds, declare_buffers, dispatch_once};

/// An expression of `a` and `b`, and its value.
type Operation = (&'static str, fn(f64, f64) -> f64);

#[test]
fn operations_have_double_precision() {
    let operations: [Operation; 16] = [
        ("a + b", |a, b| a + b),
        ("a * b - 0.1", |a, b| a * b - 0.1),
        ("a / b", |a, b| a / b),
        ("-a * 1.0000000001lf", |a, _| -a * 1.000_000_000_1),
        ("floor(a) + fract(b)", |a, b| a.floor() + (b - b.floor())),
        ("trunc(a) * sign(b)", |a, b| a.trunc() * b.signum()),
        ("sqrt(abs(a))", |a, _| a.abs().sqrt()),
        ("fma(a, b, a)", |a, b| a.mul_add(b, a)),
        ("clamp(a, -2, max(b, 0))", |a, b| a.clamp(-2.0, b.max(0.0))),
        ("mix(a, b, 0.25)", |a, b| 0.75 * a + 0.25 * b),
        ("dot(vec2(a, b), vec2(b, a))", |a, b| 2.0 * a * b),
        ("length(vec2(a, b))", f64::hypot),
        ("(mat2x2(a, b, b, a) * vec2(a, 1)).y", |a, b| b * a + a),
        ("f64(bitcast<u32>(f32(a)))", |a, _| (a as f32).to_bits().into()),
        ("f64(i32(a * 1e6))", |a, _| ((a * 1e6) as i32).into()),
        ("f64(u32(a * 1e4))", |a, _| ((a * 1e4) as u32).into()),
    ];
    // lavapipe does not round an `f64` above 2^24.
    let pairs = [[1.000_000_000_123, 3.0], [-123_456.789_012_345, 0.7], [5e6 + 0.3, -1.1]];
    let stores = operations
        .iter()
        .enumerate()
        .map(|(index, (expression, _))| format!("out[{index} * 3 + i] = {expression};"));
    let source = format!(
        "enable wgpu_f64; {}
         @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {{
             let a = input[i].x; let b = input[i].y; {}
         }}",
        declare_buffers("f64", "vec2<f64>"),
        stores.collect::<String>()
    );
    Builds::new(source, Features::SHADER_F64).run(|shader| {
        let output: Vec<[f64; 3]> = dispatch_once(shader, &pairs, operations.len());
        for ((expression, model), results) in operations.iter().zip(output) {
            for ([a, b], actual) in pairs.into_iter().zip(results) {
                let expected = model(a, b);
                assert!(
                    (actual - expected).abs() <= 1e-13 * expected.abs(),
                    "{expression} with a = {a}, b = {b} is {actual}, not {expected}"
                );
            }
        }
    });
}

#[test]
fn conversion_to_64_bit_integers_saturates() {
    let source = format!(
        "enable wgpu_f64; {}
         @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {{
             out[i] = vec3(i64(input[i]), i64(u64(input[i])), bitcast<i64>(input[i]));
         }}",
        declare_buffers("vec3<i64>", "f64")
    );
    let input = [-1e300f64, 9_007_199_254_740_991.0, 1e300];
    let [signed_max, unsigned_max] = [63, 64].map(|exponent| 2f64.powi(exponent).next_down());
    let expected = input.map(|value| {
        [
            value.min(signed_max) as i64,
            value.min(unsigned_max) as u64 as i64,
            value.to_bits() as i64,
            0,
        ]
    });
    Builds::new(source, Features::SHADER_F64 | Features::SHADER_INT64)
        .assert_output(&input, &expected);
}

#[test]
fn uniform_matrices_have_the_layout_of_their_columns() {
    let source = format!(
        "enable wgpu_f64; {}
         struct Transform {{ scale: f64, narrow: mat3x2<f64>, wide: mat2x3<f64> }}
         @group(0) @binding(2) var<uniform> transform: Transform;
         @compute @workgroup_size(1) fn main() {{
             out[0] = transform.scale;
             out[1] = transform.narrow[input[0] + 1].y;
             out[2] = transform.wide[input[0]].z;
         }}",
        declare_buffers("f64", "u32")
    );
    let elements: Vec<_> = (0..16).map(|index| f64::from(index) + 0.1).collect();
    Builds::new(source, Features::SHADER_F64).without_naga().run(|shader| {
        let shader = shader.bind(0, 2, Buffer::new(&elements).as_uniform());
        assert_eq!(
            dispatch_once::<u32, f64>(shader, &[1], 3),
            [0, 7, 14].map(|index| elements[index])
        );
    });
}
