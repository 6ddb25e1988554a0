//! Runs the examples, and checks their output images.
#![allow(clippy::duplicate_mod, reason = "each example is a program of its own")]

#[expect(dead_code, reason = "`main` only reads the command line")]
#[path = "../../examples/bindless.rs"]
mod bindless;
#[expect(dead_code, reason = "`main` only reads the command line")]
#[path = "../../examples/mesh_shader.rs"]
mod mesh_shader;
#[expect(dead_code, reason = "`main` only reads the command line")]
#[path = "../../examples/ray_shadow.rs"]
mod ray_shadow;
#[expect(dead_code, reason = "`main` only reads the command line")]
#[path = "../../examples/runtime.rs"]
mod runtime;
#[expect(dead_code, reason = "`main` only reads the command line")]
#[path = "../../examples/video_frame.rs"]
mod video_frame;

use std::error::Error;
use std::path::Path;

struct Image {
    size: [u32; 2],
    rgba: Vec<u8>,
}

impl Image {
    fn from_example(example: fn(&Path) -> Result<(), Box<dyn Error>>, name: &str) -> Self {
        // Loads the driver that the example will use.
        testkit::gpu::get_gpu();
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        example(&path).unwrap();
        let file = std::io::Cursor::new(std::fs::read(path).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut rgba).unwrap();
        Self { size: [frame.width, frame.height], rgba }
    }

    fn get_pixel(&self, x: u32, y: u32) -> [u8; 3] {
        *self.rgba[4 * (y * self.size[0] + x) as usize..].first_chunk().unwrap()
    }

    #[track_caller]
    fn assert_near(&self, [x, y]: [u32; 2], expected: [u8; 3], tolerance: u8) {
        let actual = self.get_pixel(x, y);
        let is_near =
            (0..3).all(|channel| actual[channel].abs_diff(expected[channel]) <= tolerance);
        assert!(is_near, "({x}, {y}) is {actual:?}, not {expected:?}");
    }
}

#[test]
fn video_frame_is_rotated_and_cropped() {
    let image = Image::from_example(video_frame::run, "frame.png");
    assert_eq!(image.size, [320, 360]);
    let bars = [0xffffff, 0xffff00, 0x00ffff, 0x00ff00, 0xff00ff, 0xff0000, 0x0000ff, 0u32];
    // The gamut matrix amplifies the quantization error of HLG in a channel that should be 0.
    for (top, bar_tolerance) in [(0, 2), (180, 8)] {
        for (x, bar) in (20..).step_by(40).zip(bars) {
            let [_, color @ ..] = bar.to_be_bytes();
            image.assert_near([x, top], color, bar_tolerance);
        }
        // The last row is adjacent to the padding.
        for x in 0..320 {
            image.assert_near([x, top + 179], [(x * 255 / 319) as u8; 3], 2);
        }
    }
}

#[test]
fn runtime_example_draws_the_computed_beads() {
    let image = Image::from_example(runtime::run, "scene.png");
    let sample_ring = |radius: f32, twelfths: f32| {
        let (sin, cos) = (twelfths * 30.0).to_radians().sin_cos();
        image.get_pixel((200.0 + radius * sin) as u32, (200.0 - radius * cos) as u32)
    };
    for bead in (0..12u8).map(f32::from) {
        // The default `bead_radius` would reach 170, and the given one reaches 184.
        assert_ne!(sample_ring(180.0, bead), [0; 3], "bead {bead}");
        assert_eq!(sample_ring(188.0, bead), [0; 3], "beyond bead {bead}");
        assert_eq!(sample_ring(150.0, bead + 0.5), [0; 3], "after bead {bead}");
    }
    // The center of a bead faces the viewer, so its color is scaled by 0.2 + 0.8 / |light|.
    image.assert_near([200, 50], [223, 35, 35], 5);
    image.assert_near([200, 350], [111, 183, 39], 5);
}

/// Runs an example of wgpu's dialect, unless the device lacks its `features`.
fn run_if_supported(
    example: fn(&Path) -> Result<(), Box<dyn Error>>,
    features: wgpu::Features,
    name: &str,
) -> Option<Image> {
    let gpu = testkit::gpu::get_gpu();
    let is_supported = gpu.adapter.features().contains(features);
    gpu.check_support(&format!("the example of {name}"), is_supported)
        .then(|| Image::from_example(example, name))
}

#[test]
fn bindless_quads_have_their_own_textures() {
    let Some(image) = run_if_supported(bindless::run, bindless::FEATURES, "bindless.png") else {
        return;
    };
    for (column, row) in (0..16).map(|quad| (quad % 4, quad / 4)) {
        let [red, green] = [column, row].map(|index| 60 + 60 * index as u8);
        let [x, y] = [column, row].map(|index| 100 * index + 10);
        // The second stripe starts at the texture's own stripe width.
        let stripe_width = 3 + column + 4 * row;
        image.assert_near([x + stripe_width - 1, y], [red, green, 0], 2);
        image.assert_near([x + stripe_width, y], [red, green, 255], 2);
    }
}

#[test]
fn ray_queries_find_the_shadows() {
    let Some(image) = run_if_supported(ray_shadow::run, ray_shadow::FEATURES, "shadow.png") else {
        return;
    };
    let assert_color = |[x, y]: [f32; 2], expected| {
        image.assert_near(
            [200.0 + 200.0 * x, 200.0 - 200.0 * y].map(|value| value as u32),
            expected,
            1,
        );
    };
    // A point at height h casts its shadow at an offset of (h, -h / 2).
    assert_color([-0.8, -0.8], [204; 3]);
    assert_color([-0.45, 0.4], [255, 102, 51]);
    assert_color([0.6, -0.4], [102; 3]);
    assert_color([0.3, -0.25], [51, 153, 255]);
    assert_color([0.1, 0.0], [26, 77, 128]);
}

#[test]
fn mesh_shader_generates_each_polygon() {
    let Some(image) = run_if_supported(mesh_shader::run, mesh_shader::FEATURES, "mesh.png") else {
        return;
    };
    for (cell, side_count) in (0..6u32).zip(3u8..) {
        let center = [cell % 3, cell / 3].map(|index| 160.0 * index as f32 + 80.0);
        let sides = f32::from(side_count);
        let inner_radius = 72.0 * (std::f32::consts::PI / sides).cos();
        for turn in (0..side_count).map(|side| f32::from(side) / sides) {
            let (sin, cos) = (std::f32::consts::TAU * (turn + 0.5 / sides)).sin_cos();
            let get_point = |radius: f32| {
                [center[0] + radius * sin, center[1] - radius * cos].map(|value| value as u32)
            };
            let color = [1.0 - turn, turn, 0.4].map(|value| (255.0 * value).round() as u8);
            image.assert_near(get_point(inner_radius - 3.0), color, 1);
            image.assert_near(get_point(inner_radius + 3.0), [0; 3], 0);
        }
    }
}
