//! RGBA images: readback from a texture, and PNG files for inspection.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use integration::Gpu;

pub struct Image {
    pub width: u32,
    pub height: u32,
    /// In row-major order.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// Copies the texture of `view`, whose format must have four 8-bit channels.
    pub fn download(gpu: &Gpu, view: &wgpu::TextureView) -> Self {
        let texture = view.texture();
        let (width, height) = (texture.width(), texture.height());
        let row_size = width * 4;
        assert!(row_size.is_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT), "width is {width}");
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(row_size * height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_size), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait_until_idle().unwrap();
        let pixels = buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec();
        Self { width, height, pixels }
    }

    pub fn get_pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.width + x) as usize]
    }

    pub fn count_colors(&self) -> usize {
        self.pixels.iter().collect::<HashSet<_>>().len()
    }

    /// Writes `target/tmp/NAME.png`, and returns its path.
    pub fn write_png(&self, name: &str) -> PathBuf {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        let mut encoder =
            png::Encoder::new(std::fs::File::create(&path).unwrap(), self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
        path
    }
}

/// Returns the largest difference between corresponding channels.
pub fn get_max_difference(left: [u8; 4], right: [u8; 4]) -> u8 {
    (0..4).map(|channel| left[channel].abs_diff(right[channel])).fold(0, u8::max)
}
