//! egui-wgpu: indexed draws with scissors, textures and blending, from both fragment entry points.

use egui::{Color32, ColorImage, TextureHandle, TextureOptions, pos2, vec2};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use integration::Gpu;
use wgpu::TextureFormat;

use crate::compare::assert_same_images;

const SCREEN: ScreenDescriptor =
    ScreenDescriptor { size_in_pixels: [960, 600], pixels_per_point: 1.5 };

/// Each `Renderer` creates one pipeline that draws meshes and one that clears.
const PIPELINES_PER_RENDERER: u64 = 2;

#[test]
fn egui_matches_stock_wgpu() {
    let configurations = [
        ("egui-dithered", TextureFormat::Rgba8Unorm, RendererOptions::default()),
        ("egui-srgb", TextureFormat::Rgba8UnormSrgb, RendererOptions::PREDICTABLE),
    ];
    assert_same_images(PIPELINES_PER_RENDERER * configurations.len() as u64, |gpu| {
        configurations.map(|(name, format, options)| (name, render(gpu, format, options))).into()
    });
}

fn render(gpu: &Gpu, format: TextureFormat, options: RendererOptions) -> wgpu::TextureView {
    let Gpu { device, queue } = gpu;
    let mut renderer = Renderer::new(device, format, options);
    let context = egui::Context::default();
    let texels =
        (0..64_u8).map(|index| Color32::from_rgb(index % 8 * 36, index * 4, index % 3 * 127));
    let image = ColorImage::new([8, 8], texels.collect());
    let textures = [TextureOptions::LINEAR, TextureOptions::NEAREST]
        .map(|options| context.load_texture("pattern", image.clone(), options));

    // A window is measured in its first frame, and then fades in.
    let mut shapes = Vec::new();
    for time in [0.0, 1.0, 2.0, 3.0] {
        let screen_rect = Some(egui::Rect::from_min_size(pos2(0.0, 0.0), vec2(640.0, 400.0)));
        let mut input = egui::RawInput { screen_rect, time: Some(time), ..Default::default() };
        let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(SCREEN.pixels_per_point);
        let mut output = context.run_ui(input, |ui| show_widgets(ui, &textures));
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        shapes = output.shapes;
    }
    let primitives = context.tessellate(shapes, SCREEN.pixels_per_point);

    let mut encoder = device.create_command_encoder(&Default::default());
    let uploads = renderer.update_buffers(device, queue, &mut encoder, &primitives, &SCREEN);
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    let target = gpu.create_target(SCREEN.size_in_pixels, format, usage);
    let draws = gpu.encode_render_pass(&target, |pass| renderer.render(pass, &primitives, &SCREEN));
    queue.submit(uploads.into_iter().chain([encoder.finish(), draws]));
    target
}

fn show_widgets(ui: &mut egui::Ui, textures: &[TextureHandle]) {
    egui::CentralPanel::default().show(ui, |ui| {
        ui.heading("egui through wgslc");
        ui.label("Proportional text that the window partly covers, and shades.");
        ui.code("@fragment fn main() {}");
        ui.separator();
        ui.horizontal(|ui| {
            _ = ui.button("Button");
            ui.checkbox(&mut true, "Checkbox");
            _ = ui.radio(true, "Radio");
        });
        ui.add(egui::Slider::new(&mut 42.0, 0.0..=100.0).text("Slider"));
        ui.add(egui::ProgressBar::new(0.6).show_percentage());
        ui.text_edit_singleline(&mut "Editable text".to_owned());
        ui.horizontal(|ui| {
            for texture in textures {
                ui.add(egui::Image::new((texture.id(), vec2(100.0, 100.0))).corner_radius(14));
            }
        });
        egui::ScrollArea::vertical().max_height(70.0).show(ui, |ui| {
            for index in 0..20 {
                ui.colored_label(
                    Color32::from_rgb(255, index * 12, 90),
                    format!("Clipped row {index}"),
                );
            }
        });
        let hole = egui::Rect::from_min_size(pos2(170.0, 300.0), vec2(70.0, 50.0));
        ui.painter().add(egui::Shape::Clear(hole));
    });
    egui::Window::new("Color picker").fixed_pos([280.0, 20.0]).show(ui.ctx(), |ui| {
        ui.spacing_mut().slider_width = 200.0;
        let mut color = Color32::from_rgba_unmultiplied(40, 160, 220, 200);
        egui::color_picker::color_picker_color32(
            ui,
            &mut color,
            egui::color_picker::Alpha::OnlyBlend,
        );
    });
}
