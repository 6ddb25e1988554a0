//! A scene with each kind of draw object that vello's shaders decode.

use std::f64::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use vello::kurbo::{Affine, BezPath, Cap, Circle, Join, Point, Rect, RoundedRect, Stroke, Vec2};
use vello::peniko::color::palette::css;
use vello::peniko::{
    Blob, Color, Extend, Fill, FontData, Gradient, ImageAlphaType, ImageBrush, ImageData,
    ImageFormat, ImageQuality, Mix,
};
use vello::{AaConfig, Glyph, Scene};

use crate::Gpu;

/// The width and height, in pixels.
pub const VELLO_SCENE_SIZE: [u32; 2] = [768, 640];

/// The scene is a grid of square cells of this size, in pixels.
const CELL_SIZE: f64 = 128.0;
const CELL_CENTER: Point = Point::new(64.0, 64.0);
const CELL_BOUNDS: Rect = Rect::new(8.0, 8.0, 120.0, 120.0);
const COLORS: [Color; 4] = [css::CRIMSON, css::GOLD, css::MEDIUM_SEA_GREEN, css::ROYAL_BLUE];

pub fn build_vello_scene() -> Scene {
    let mut scene = Scene::new();
    let rows = [draw_gradients, draw_paths, draw_layers, draw_images_and_blurs, draw_text];
    for (row_index, draw_row) in rows.into_iter().enumerate() {
        let mut row = Scene::new();
        draw_row(&mut row);
        scene.append(&row, Some(Affine::translate((0.0, row_index as f64 * CELL_SIZE))));
    }
    scene
}

/// Submits `scene`, and returns the `Rgba8Unorm` view that receives it.
pub fn render_vello_scene(
    gpu: &Gpu,
    renderer: &mut vello::Renderer,
    scene: &Scene,
    antialiasing_method: AaConfig,
) -> Result<wgpu::TextureView> {
    let usage = wgpu::TextureUsages::STORAGE_BINDING;
    let target = gpu.create_target(VELLO_SCENE_SIZE, wgpu::TextureFormat::Rgba8Unorm, usage);
    let [width, height] = VELLO_SCENE_SIZE;
    let base_color = Color::from_rgb8(24, 26, 34);
    let parameters = vello::RenderParams { base_color, width, height, antialiasing_method };
    renderer.render_to_texture(&gpu.device, &gpu.queue, scene, &target, &parameters)?;
    Ok(target)
}

fn get_cell_transform(column: usize) -> Affine {
    Affine::translate((column as f64 * CELL_SIZE, 0.0))
}

/// Returns a self-intersecting star that fills a cell.
fn build_star(point_count: u32) -> BezPath {
    let mut points = (0..point_count).map(|index| {
        let angle = TAU * f64::from(index * (point_count / 2)) / f64::from(point_count);
        CELL_CENTER + 56.0 * Vec2::from_angle(angle)
    });
    let mut path = BezPath::new();
    path.move_to(points.next().expect("`point_count` is positive"));
    points.for_each(|point| path.line_to(point));
    path.close_path();
    path
}

fn draw_gradients(scene: &mut Scene) {
    let gradients = [
        Gradient::new_linear((20.0, 10.0), (110.0, 115.0)),
        Gradient::new_linear((40.0, 40.0), (70.0, 55.0)).with_extend(Extend::Reflect),
        Gradient::new_radial(CELL_CENTER, 25.0).with_extend(Extend::Reflect),
        Gradient::new_two_point_radial((45.0, 50.0), 8.0, CELL_CENTER, 60.0),
        Gradient::new_two_point_radial((30.0, 35.0), 11.0, (85.0, 80.0), 27.0),
        Gradient::new_sweep(CELL_CENTER, 0.0, std::f32::consts::TAU),
    ];
    let shape = RoundedRect::from_rect(CELL_BOUNDS, 18.0);
    for (column, gradient) in gradients.into_iter().enumerate() {
        let gradient = gradient.with_stops(COLORS);
        scene.fill(Fill::NonZero, get_cell_transform(column), &gradient, None, &shape);
    }
}

fn draw_paths(scene: &mut Scene) {
    scene.fill(Fill::NonZero, get_cell_transform(0), css::GOLD, None, &build_star(5));
    scene.fill(Fill::EvenOdd, get_cell_transform(1), css::TOMATO, None, &build_star(11));
    let mut curve = BezPath::new();
    curve.move_to((18.0, 108.0));
    curve.curve_to((150.0, 10.0), (-30.0, 0.0), (84.0, 100.0));
    curve.line_to((96.0, 50.0));
    curve.quad_to((120.0, 40.0), (104.0, 18.0));
    let strokes = [
        Stroke::new(11.0).with_join(Join::Round).with_caps(Cap::Round),
        Stroke::new(9.0).with_join(Join::Miter).with_caps(Cap::Square),
        Stroke::new(6.0).with_join(Join::Bevel).with_caps(Cap::Butt).with_dashes(2.0, [12.0, 5.0]),
        Stroke::new(0.7),
    ];
    for (index, stroke) in strokes.iter().enumerate() {
        scene.stroke(stroke, get_cell_transform(2 + index), COLORS[index], None, &curve);
    }
}

fn draw_layers(scene: &mut Scene) {
    let backdrop = Gradient::new_linear((8.0, 8.0), (120.0, 120.0)).with_stops(COLORS);
    let circle = Circle::new(CELL_CENTER, 46.0);
    for (column, mix) in
        [Mix::Multiply, Mix::Difference, Mix::SoftLight, Mix::Hue].iter().enumerate()
    {
        let transform = get_cell_transform(column);
        scene.fill(Fill::NonZero, transform, &backdrop, None, &CELL_BOUNDS);
        scene.push_layer(Fill::NonZero, *mix, 0.9, transform, &circle);
        scene.fill(Fill::NonZero, transform, css::ORCHID, None, &build_star(7));
        scene.pop_layer();
    }

    // The fine stage spills the blend stack to a buffer beyond four nested layers.
    const LAYER_COUNT: usize = 7;
    let transform = get_cell_transform(4);
    for depth in 0..LAYER_COUNT {
        let clip = Circle::new(CELL_CENTER + (depth as f64 * 3.0, 0.0), 56.0 - depth as f64 * 7.0);
        scene.push_layer(Fill::NonZero, Mix::Normal, 0.9, transform, &clip);
        scene.fill(Fill::NonZero, transform, COLORS[depth % COLORS.len()], None, &CELL_BOUNDS);
    }
    (0..LAYER_COUNT).for_each(|_| scene.pop_layer());

    let transform = get_cell_transform(5);
    scene.push_layer(Fill::EvenOdd, Mix::Normal, 1.0, transform, &build_star(9));
    scene.fill(Fill::NonZero, transform, css::WHITE, None, &CELL_BOUNDS);
    scene.push_luminance_mask_layer(Fill::NonZero, 1.0, transform, &CELL_BOUNDS);
    scene.fill(Fill::NonZero, transform, &backdrop, None, &CELL_BOUNDS);
    scene.pop_layer();
    scene.pop_layer();
}

fn draw_images_and_blurs(scene: &mut Scene) {
    let texels = (0..64_u8).flat_map(|index| {
        let (x, y) = (index % 8, index / 8);
        [x * 36, y * 36, (x + y) % 2 * 255, 255]
    });
    let image = ImageData {
        data: Blob::new(Arc::new(texels.collect::<Vec<u8>>())),
        format: ImageFormat::Rgba8,
        alpha_type: ImageAlphaType::Alpha,
        width: 8,
        height: 8,
    };
    let samplers = [
        (ImageQuality::Low, Extend::Repeat),
        (ImageQuality::Medium, Extend::Reflect),
        (ImageQuality::High, Extend::Pad),
    ];
    let brush_transform = Affine::translate((40.0, 20.0)) * Affine::rotate(0.3).pre_scale(7.3);
    for (column, (quality, extend)) in samplers.into_iter().enumerate() {
        let brush = ImageBrush::new(image.clone()).with_quality(quality).with_extend(extend);
        let transform = get_cell_transform(column);
        scene.fill(Fill::NonZero, transform, &brush, Some(brush_transform), &CELL_BOUNDS);
    }
    for (index, deviation) in [1.5, 5.0, 9.0].into_iter().enumerate() {
        let (transform, rectangle) = (get_cell_transform(3 + index), CELL_BOUNDS.inset(-18.0));
        scene.draw_blurred_rounded_rect(transform, rectangle, COLORS[index], 16.0, deviation);
    }
}

fn draw_text(scene: &mut Scene) {
    let font_bytes = epaint_default_fonts::UBUNTU_LIGHT;
    let font = FontData::new(Blob::new(Arc::new(font_bytes)), 0);
    let tables = skrifa::FontRef::new(font_bytes).expect("the font is valid");
    let lines = [(56.0, 58.0), (28.0, 94.0), (13.0, 116.0)];
    for (index, (font_size, y)) in lines.into_iter().enumerate() {
        let metrics = tables.glyph_metrics(Size::new(font_size), LocationRef::default());
        let glyphs =
            "Sphinx of black quartz, judge my vow".chars().scan(8.0, |next_x, character| {
                let id = tables.charmap().map(character)?;
                let x = *next_x;
                *next_x += metrics.advance_width(id)?;
                Some(Glyph { id: id.to_u32(), x, y })
            });
        let run = scene.draw_glyphs(&font).font_size(font_size).brush(css::WHITE_SMOKE);
        match index {
            0 => run.draw(&Stroke::new(1.2), glyphs),
            _ => run.draw(Fill::NonZero, glyphs),
        }
    }
}
