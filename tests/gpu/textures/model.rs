//! Sampled textures with a unique value in every texel, and their CPU model.

use testkit::gpu::wgpu::{TextureFormat, TextureViewDimension as Dimension};
use testkit::gpu::{
    Buffer, DepthTarget, Draw, FULLSCREEN_VERTEX_SHADER, Shader, Texture, TextureSpec,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleType {
    Float,
    Signed,
    Unsigned,
    Depth,
}

#[derive(Clone, Copy, Debug)]
pub struct TextureModel {
    pub sample_type: SampleType,
    pub dimension: Dimension,
    pub multisampled: bool,
}

/// The address of a texel. The third coordinate is a slice, a layer or a face.
#[derive(Clone, Copy, Debug)]
pub struct TexelAddress {
    pub coords: [u32; 3],
    /// The mip level, or the sample of a multisampled texture.
    pub level: u32,
}

impl TextureModel {
    pub fn to_wgsl_type(self) -> String {
        let dimension_name = match self.dimension {
            _ if self.multisampled => "multisampled_2d",
            Dimension::D1 => "1d",
            Dimension::D2 => "2d",
            Dimension::D2Array => "2d_array",
            Dimension::D3 => "3d",
            Dimension::Cube => "cube",
            Dimension::CubeArray => "cube_array",
        };
        match self.sample_type {
            SampleType::Float => format!("texture_{dimension_name}<f32>"),
            SampleType::Signed => format!("texture_{dimension_name}<i32>"),
            SampleType::Unsigned => format!("texture_{dimension_name}<u32>"),
            SampleType::Depth => format!("texture_depth_{dimension_name}"),
        }
    }

    pub fn is_cube(self) -> bool {
        matches!(self.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    /// `None` unless it is an array.
    pub fn layer_count(self) -> Option<u32> {
        match self.dimension {
            Dimension::D2Array => Some(3),
            Dimension::CubeArray => Some(2),
            _ => None,
        }
    }

    /// The number of mip levels, or of samples.
    pub fn level_count(self) -> u32 {
        match self.dimension {
            _ if self.multisampled => 4,
            Dimension::D1 => 1,
            _ => 3,
        }
    }

    pub fn get_size(self, level: u32) -> [u32; 3] {
        let level = if self.multisampled { 0 } else { level };
        let layers = self.layer_count().unwrap_or(1);
        match self.dimension {
            Dimension::D1 => [16, 1, 1],
            Dimension::D2 | Dimension::D2Array => [16 >> level, 8 >> level, layers],
            Dimension::D3 => [16 >> level, 8 >> level, 4 >> level],
            Dimension::Cube | Dimension::CubeArray => [8 >> level, 8 >> level, 6 * layers],
        }
    }

    /// Returns the value that a shader reads. A depth value is in every component.
    pub fn get_texel(self, TexelAddress { coords: [x, y, z], level }: TexelAddress) -> [f32; 4] {
        let slices = if self.multisampled { 1 } else { 16 };
        let texel_index = ((level * slices + z) * 8 + y) * 16 + x;
        [0, 1, 2, 3].map(|component| match self.sample_type {
            SampleType::Float | SampleType::Unsigned => (texel_index * 4 + component + 1) as f32,
            SampleType::Signed => -((texel_index * 4 + component + 1) as f32),
            // Permuted, so that adjacent texels fall on both sides of a reference value.
            SampleType::Depth => ((texel_index + 1) * 5063 % 8192 * 8) as f32 / 65535.0,
        })
    }

    pub fn create_texture(self) -> Texture {
        if self.multisampled {
            return self.draw_samples();
        }
        let format = match self.sample_type {
            SampleType::Float => TextureFormat::Rgba32Float,
            SampleType::Signed => TextureFormat::Rgba32Sint,
            SampleType::Unsigned => TextureFormat::Rgba32Uint,
            SampleType::Depth => TextureFormat::Depth16Unorm,
        };
        let (dimension, size, mip_levels) = (self.dimension, self.get_size(0), self.level_count());
        let texture = Texture::new(TextureSpec { format, dimension, size, mip_levels, samples: 1 });
        for level in 0..mip_levels {
            let texels = self.generate_level(level);
            let bytes = texels.iter().flat_map(|texel| match self.sample_type {
                SampleType::Float => texel.map(f32::to_ne_bytes).concat(),
                SampleType::Depth => ((texel[0] * 65535.0).round() as u16).to_ne_bytes().to_vec(),
                _ => texel.map(|component| (component as i32).to_ne_bytes()).concat(),
            });
            texture.write(level, &bytes.collect::<Vec<u8>>());
        }
        texture
    }

    fn generate_level(self, level: u32) -> Vec<[f32; 4]> {
        let [width, height, depth] = self.get_size(level);
        let to_coords = |index| [index % width, index / width % height, index / (width * height)];
        (0..width * height * depth)
            .map(|index| self.get_texel(TexelAddress { coords: to_coords(index), level }))
            .collect()
    }

    fn draw_samples(self) -> Texture {
        let (format, output, value) = match self.sample_type {
            SampleType::Float => (TextureFormat::Rgba16Float, "@location(0) vec4f", "texel"),
            SampleType::Signed => (TextureFormat::Rgba16Sint, "@location(0) vec4i", "vec4i(texel)"),
            SampleType::Unsigned => {
                (TextureFormat::Rgba16Uint, "@location(0) vec4u", "vec4u(texel)")
            }
            SampleType::Depth => {
                (TextureFormat::Depth32Float, "@builtin(frag_depth) f32", "texel.x")
            }
        };
        let [width, height, _] = self.get_size(0);
        let source = format!(
            "{FULLSCREEN_VERTEX_SHADER}
            @group(0) @binding(0) var<storage> texels: array<vec4f>;
            @fragment fn fill(in: Covered, @builtin(sample_index) sample: u32) -> {output} {{
                let pixel = vec2u(in.position.xy);
                let texel = texels[(sample * {height} + pixel.y) * {width} + pixel.x];
                return {value};
            }}"
        );
        let texels: Vec<_> =
            (0..self.level_count()).flat_map(|sample| self.generate_level(sample)).collect();
        let samples = self.level_count();
        let texture =
            Texture::new(TextureSpec { samples, ..TextureSpec::new_2d(format, width, height) });
        let draw = match self.sample_type {
            SampleType::Depth => {
                Draw { depth: Some(DepthTarget::new(&texture)), ..Draw::default() }
            }
            _ => Draw::with_color_target(&texture),
        };
        Shader::new(&source).bind(0, 0, Buffer::new(&texels).as_read_only_storage()).draw(&draw);
        texture
    }
}

/// The direction to the point (`s`, `t`) of a cube's face, where each runs from -1 to 1.
pub fn to_cube_direction(face: u32, s: f32, t: f32) -> [f32; 3] {
    match face {
        0 => [1.0, -t, -s],
        1 => [-1.0, -t, s],
        2 => [s, 1.0, t],
        3 => [s, -1.0, -t],
        4 => [s, -t, 1.0],
        _ => [-s, -t, -1.0],
    }
}
