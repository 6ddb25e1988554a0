//! glyphon: instanced quads from the mask and color atlases, with and without sRGB conversion.

use glyphon::{
    Attrs, Buffer, Cache, Color, ColorMode, ContentType, CustomGlyph, Family, FontSystem, Metrics,
    RasterizeCustomGlyphRequest, RasterizedCustomGlyph, Resolution, Shaping, SwashCache, TextArea,
    TextAtlas, TextBounds, TextRenderer, Viewport,
};
use integration::Gpu;
use wgpu::TextureFormat;

use crate::compare::assert_same_images;

const RESOLUTION: Resolution = Resolution { width: 768, height: 448 };

#[test]
fn glyphon_matches_stock_wgpu() {
    let configurations = [
        ("glyphon-accurate", TextureFormat::Rgba8UnormSrgb, ColorMode::Accurate),
        ("glyphon-web", TextureFormat::Rgba8Unorm, ColorMode::Web),
    ];
    assert_same_images(configurations.len() as u64, |gpu| {
        configurations.map(|(name, format, mode)| (name, render(gpu, format, mode))).into()
    });
}

fn render(gpu: &Gpu, format: TextureFormat, color_mode: ColorMode) -> wgpu::TextureView {
    let Gpu { device, queue } = gpu;
    let cache = Cache::new(device);
    let mut viewport = Viewport::new(device, &cache);
    viewport.update(queue, RESOLUTION);
    let mut atlas = TextAtlas::with_color_mode(device, queue, &cache, format, color_mode);
    let mut renderer = TextRenderer::new(&mut atlas, device, Default::default(), None);

    let mut fonts = load_fonts();
    let buffer = shape_text(&mut fonts);
    let custom_glyphs =
        [CustomGlyph { left: 520.0, top: 0.0, width: 110.0, height: 110.0, ..Default::default() }];
    let area = TextArea {
        buffer: &buffer,
        left: 12.0,
        top: 8.0,
        scale: 1.0,
        bounds: TextBounds::default(),
        default_color: Color::rgb(255, 255, 255),
        custom_glyphs: &custom_glyphs,
    };
    let bounds = TextBounds { left: 40, top: 240, right: 740, bottom: 420 };
    let clipped_area = TextArea { left: 20.3, top: 215.0, scale: 1.25, bounds, ..area.clone() };
    let (areas, mut glyph_cache) = ([area, clipped_area], SwashCache::new());
    renderer
        .prepare_with_custom(
            device,
            queue,
            &mut fonts,
            &mut atlas,
            &viewport,
            areas,
            &mut glyph_cache,
            rasterize_disk,
        )
        .unwrap();

    let size = [RESOLUTION.width, RESOLUTION.height];
    let target = gpu.create_target(size, format, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let draws =
        gpu.encode_render_pass(&target, |pass| renderer.render(&atlas, &viewport, pass).unwrap());
    queue.submit([draws]);
    target
}

/// Loads no system font, so that the scene is the same on every machine.
fn load_fonts() -> FontSystem {
    use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
    let mut database = glyphon::fontdb::Database::new();
    for font in [UBUNTU_LIGHT, HACK_REGULAR] {
        database.load_font_data(font.to_vec());
    }
    FontSystem::new_with_locale_and_db("en-US".to_owned(), database)
}

fn shape_text(fonts: &mut FontSystem) -> Buffer {
    let proportional = Attrs::new().family(Family::Name("Ubuntu")).weight(glyphon::Weight::LIGHT);
    let monospace = Attrs::new().family(Family::Name("Hack"));
    let spans = [
        ("glyphon through wgslc\n", proportional.clone().metrics(Metrics::new(46.0, 56.0))),
        ("Sphinx of black quartz, ", proportional.clone().color(Color::rgb(255, 190, 40))),
        ("judge my vow.\n", proportional.clone().color(Color::rgba(120, 200, 255, 150))),
        ("Ελληνικά, кириллица, àéîõü\n", proportional.clone().color(Color::rgb(250, 90, 120))),
        ("@vertex fn main() -> vec4f\n", monospace.color(Color::rgb(110, 230, 140))),
    ];
    let mut buffer = Buffer::new(fonts, Metrics::new(26.0, 34.0));
    buffer.set_rich_text(spans, &proportional, Shaping::Advanced, None);
    buffer.shape_until_scroll(fonts, false);
    buffer
}

/// The fonts have no color glyphs, so this one exercises the color atlas.
fn rasterize_disk(request: RasterizeCustomGlyphRequest) -> Option<RasterizedCustomGlyph> {
    let (width, height) = (request.width, request.height);
    let texels = (0..height).flat_map(|y| {
        (0..width).flat_map(move |x| {
            let (u, v) = (f32::from(x) / f32::from(width), f32::from(y) / f32::from(height));
            let alpha = (0.5 - (u - 0.5).hypot(v - 0.5)) * 8.0;
            [u, v, 1.0 - u, alpha].map(|channel| (channel * 255.0) as u8)
        })
    });
    Some(RasterizedCustomGlyph { data: texels.collect(), content_type: ContentType::Color })
}
