//! Differential testing: one scene, drawn on stock wgpu and through the wrapper.

use integration::{Compiler, Gpu};
use testkit::validation_layer;

use crate::image::{Image, get_max_difference};

/// The permitted difference in a channel, out of 255.
const TOLERANCE: u8 = 1;

/// An image with fewer distinct colors lacks most of its scene.
const MIN_COLOR_COUNT: usize = 1000;

pub const INSTANCE_FLAGS: wgpu::InstanceFlags =
    wgpu::InstanceFlags::VALIDATION.union(wgpu::InstanceFlags::DEBUG);

/// Opens a device with wgpu's default features and limits, under Vulkan's validation layer.
fn open_gpu(compiler: Compiler) -> Gpu {
    validation_layer::enable();
    Gpu::open(compiler, INSTANCE_FLAGS, |_| Default::default()).unwrap()
}

/// Runs `draw` with each compiler. It creates `pipeline_count` pipelines and returns named targets.
pub fn assert_same_images(
    pipeline_count: u64,
    draw: impl Fn(&Gpu) -> Vec<(&'static str, wgpu::TextureView)>,
) {
    let draw_images = |gpu: &Gpu| -> Vec<_> {
        draw(gpu).into_iter().map(|(name, view)| (name, Image::download(gpu, &view))).collect()
    };
    let expected_images = draw_images(&open_gpu(Compiler::Stock));
    let gpu = open_gpu(Compiler::Wgslc);
    let actual_images = draw_images(&gpu);

    let statistics = wgslc::wgpu::get_statistics(&gpu.device).unwrap();
    assert_eq!(statistics.pipelines, pipeline_count, "{statistics:?}");
    assert_eq!(statistics.fallback_pipelines, 0, "{statistics:?}");
    assert!(!actual_images.is_empty());
    for ((name, expected), (_, actual)) in expected_images.iter().zip(&actual_images) {
        assert_same_image(name, expected, actual);
    }
}

fn assert_same_image(name: &str, expected: &Image, actual: &Image) {
    let expected_path = expected.write_png(&format!("{name}-stock"));
    let actual_path = actual.write_png(&format!("{name}-wgslc"));
    let color_count = actual.count_colors();
    assert!(color_count >= MIN_COLOR_COUNT, "{actual_path:?} has only {color_count} colors");

    let pixel_pairs = expected.pixels.iter().zip(&actual.pixels);
    let differences: Vec<u8> =
        pixel_pairs.map(|(left, right)| get_max_difference(*left, *right)).collect();
    let count_above = |limit| differences.iter().filter(|&&value| value > limit).count();
    println!("{name}: {color_count} colors; {} pixels are not identical", count_above(0));
    if let Some(index) = differences.iter().position(|&difference| difference > TOLERANCE) {
        panic!(
            "{} pixels of {actual_path:?} differ from {expected_path:?} by more than {TOLERANCE}; \
             the first is ({}, {}), with {:?} instead of {:?}",
            count_above(TOLERANCE),
            index as u32 % actual.width,
            index as u32 / actual.width,
            actual.pixels[index],
            expected.pixels[index],
        );
    }
}
