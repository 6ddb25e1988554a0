//! vello: compute pipelines from trusted modules, created on several threads.

use std::f64::consts::TAU;

use integration::{build_vello_scene, render_vello_scene};
use vello::kurbo::{Affine, BezPath, Rect, Vec2};
use vello::peniko::{Color, Fill};
use vello::{AaConfig, Scene};

use crate::compare::assert_same_images;

/// One for each shader that `vello::Renderer::new` loads with every antialiasing method enabled.
const PIPELINE_COUNT: u64 = 22;

#[test]
fn vello_matches_stock_wgpu() {
    let (scene, large_scene) = (build_vello_scene(), build_large_scene());
    assert_same_images(PIPELINE_COUNT, |gpu| {
        let mut renderer = vello::Renderer::new(&gpu.device, Default::default()).unwrap();
        let frames = [
            ("vello-area", &scene, AaConfig::Area),
            ("vello-msaa8", &scene, AaConfig::Msaa8),
            ("vello-msaa16", &scene, AaConfig::Msaa16),
            ("vello-large", &large_scene, AaConfig::Area),
        ];
        let render = |(name, scene, method)| {
            (name, render_vello_scene(gpu, &mut renderer, scene, method).unwrap())
        };
        frames.map(render).into()
    });
}

/// vello dispatches four of its shaders only beyond 2^18 path tags or 256 clips. This has both.
fn build_large_scene() -> Scene {
    const SEGMENT_COUNT: u32 = 600;
    let mut rosette = BezPath::new();
    rosette.move_to((18.0, 0.0));
    for index in 1..SEGMENT_COUNT {
        let angle = TAU * f64::from(index) / f64::from(SEGMENT_COUNT);
        rosette.line_to((Vec2::from_angle(angle) * (13.0 + 5.0 * (5.0 * angle).cos())).to_point());
    }
    let mut scene = Scene::new();
    for (column, row) in (0..20_u8).flat_map(|row| (0..24_u8).map(move |column| (column, row))) {
        let center = Vec2::new(column.into(), row.into()) * 32.0 + Vec2::splat(16.0);
        let transform = Affine::translate(center).pre_rotate(f64::from(column + row) * 0.1);
        let color = Color::from_rgb8(column * 11, row * 13, 255 - column * 9);
        scene.push_clip_layer(Fill::NonZero, transform, &Rect::new(-13.0, -13.0, 13.0, 13.0));
        scene.fill(Fill::NonZero, transform, color, None, &rosette);
        scene.pop_layer();
    }
    scene
}
