//! Derivatives and quad operations in the fragment stage.

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Draw, FULLSCREEN_VERTEX_SHADER, Shader, assert_close, get_gpu};

use super::{iter_pixels, render_pixels};

const SIZE: [u32; 2] = [4, 4];

/// Returns each pixel's center, and the `vec4f` value of `expression` at it.
fn evaluate_per_pixel(
    declarations: &str,
    expression: &str,
) -> impl Iterator<Item = ([f32; 2], [f32; 4])> {
    let source = format!(
        "{declarations} {FULLSCREEN_VERTEX_SHADER}
        @fragment fn shade(in: Covered) -> @location(0) vec4f {{
            let x = in.position.x;
            let y = in.position.y;
            return {expression};
        }}"
    );
    let centers = iter_pixels(SIZE).map(|pixel| pixel.map(|coordinate| coordinate as f32 + 0.5));
    centers.zip(render_pixels(&Shader::new(&source), SIZE, Draw::default()))
}

#[test]
fn every_derivative_of_a_plane_is_its_slope() {
    for control in ["", "Fine", "Coarse"] {
        let plane = "vec2(3 * x - 5 * y, y)";
        let expression = format!(
            "vec4(dpdx{control}({plane}).x, dpdy{control}({plane}), fwidth{control}({plane}.x))"
        );
        for (_, derivatives) in evaluate_per_pixel("", &expression) {
            assert_close(&derivatives, &[3.0, -5.0, 1.0, 8.0], 1e-4);
        }
    }
}

#[test]
fn fine_derivative_uses_the_fragments_own_row_or_column() {
    let expression = "vec4(dpdxFine(x * y), dpdyFine(x * y), fwidthFine(x * y), dpdxCoarse(x * y))";
    for ([x, y], derivatives) in evaluate_per_pixel("", expression) {
        assert_close(&derivatives[..3], &[y, x, x + y], 1e-4);
        // A coarse derivative may use either row of the quad.
        assert_close(&derivatives[3..], &[y], 1.0001);
    }
}

#[test]
fn quad_reconverges_after_early_returns() {
    let twice = "fn twice(x: f32) -> f32 {
        if x < 1 { return 1; }
        for (var guess = 3.0; guess < 6; guess += 2) { if guess > x * 2 - 1 { return guess; } }
        return 7;
    }";
    for ([x, _], derivatives) in
        evaluate_per_pixel(twice, "vec4(twice(x), dpdxFine(twice(x)), 0, 0)")
    {
        assert_close(&derivatives[..2], &[2.0 * x, 2.0], 1e-4);
    }
}

#[test]
fn quad_operations_read_adjacent_pixels() {
    if !get_gpu().check_features(Features::SUBGROUP) {
        return;
    }
    let expression = "vec4(quadSwapX(x + 8 * y), quadSwapY(x + 8 * y), quadSwapDiagonal(x + 8 * y),
        quadBroadcast(x + 8 * y, 2))";
    for (center, values) in evaluate_per_pixel("enable subgroups;", expression) {
        let [x, y] = center.map(|coordinate| coordinate as u32);
        let sources = [[x ^ 1, y], [x, y ^ 1], [x ^ 1, y ^ 1], [x & !1, y | 1]];
        assert_eq!(values, sources.map(|[x, y]| (x + 8 * y) as f32 + 4.5), "at {center:?}");
    }
}

#[test]
fn fragment_has_subgroup_invocation_id_and_size() {
    let fragment = "enable subgroups;
        @fragment fn shade(
            @builtin(subgroup_invocation_id) lane: u32,
            @builtin(subgroup_size) size: u32,
        ) -> @location(0) vec4f {
            return vec4f(vec4(lane, quadSwapDiagonal(lane), size, 0));
        }";
    if !get_gpu().check_features(Features::SUBGROUP) {
        return;
    }
    for pixel in render_pixels(
        &Shader::new(&[fragment, FULLSCREEN_VERTEX_SHADER].concat()),
        SIZE,
        Draw::default(),
    ) {
        let [lane, opposite, size, _] = pixel.map(|component| component as u32);
        assert!(size.is_power_of_two() && lane < size && opposite == lane ^ 3, "{pixel:?}");
    }
}
