//! External textures, which stock wgpu lacks on Vulkan. The expected colors are computed here.

use super::describe_texture;
use super::gpu::{Gpu, describe_compute, describe_entry, describe_storage_buffer};
use super::wgpu::{
    self, BindingResource, ExternalTextureDescriptor, ExternalTextureFormat, Features,
    TextureFormat,
};
use std::array;

const SOURCE: &str = "
    struct Results { size: vec4f, loaded: array<vec4f, 16>, sampled: array<vec4f, 16> }
    @group(0) @binding(0) var frame: texture_external;
    @group(0) @binding(1) var linear: sampler;
    @group(0) @binding(3) var<storage, read_write> results: Results;
    @compute @workgroup_size(4, 4)
    fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
        let size = vec2f(textureDimensions(frame));
        results.size = size.xyxy;
        results.loaded[index] = textureLoad(frame, id.xy);
        results.sampled[index] = textureSampleBaseClampToEdge(frame, linear, (vec2f(id.xy) + 0.5) / size);
    }";

const IDENTITY: [f32; 6] = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

const RGBA: ExternalTextureDescriptor = ExternalTextureDescriptor {
    label: None,
    width: 0,
    height: 0,
    format: ExternalTextureFormat::Rgba,
    yuv_conversion_matrix: [0.0; 16],
    gamut_conversion_matrix: [0.0; 9],
    src_transfer_function: wgpu::ExternalTextureTransferFunction {
        a: 1.099,
        b: 0.018,
        g: 1.0 / 0.45,
        k: 4.5,
    },
    dst_transfer_function: wgpu::ExternalTextureTransferFunction {
        a: 1.055,
        b: 0.0031308,
        g: 2.4,
        k: 12.92,
    },
    sample_transform: IDENTITY,
    load_transform: IDENTITY,
};

/// Full-range BT.601 with its transfer function, converted to sRGB with red and green mixed.
const NV12: ExternalTextureDescriptor = ExternalTextureDescriptor {
    format: ExternalTextureFormat::Nv12,
    yuv_conversion_matrix: [
        1.0, 1.0, 1.0, 0.0, 0.0, -0.344, 1.772, 0.0, 1.402, -0.714, 0.0, 0.0, -0.701, 0.529,
        -0.886, 1.0,
    ],
    gamut_conversion_matrix: [0.75, 0.0, 0.0, 0.25, 1.0, 0.0, 0.0, 0.0, 1.0],
    ..RGBA
};

const YU12: ExternalTextureDescriptor =
    ExternalTextureDescriptor { format: ExternalTextureFormat::Yu12, ..NV12 };

type Color = [f32; 4];

/// The result of `textureDimensions`, and the colors of 4 by 4 texels.
struct Results {
    size: [u32; 2],
    loaded: Vec<Color>,
    sampled: Vec<Color>,
}

fn open_gpu() -> Gpu {
    Gpu::open_wrapped(Features::EXTERNAL_TEXTURE)
}

fn read_frame(gpu: &Gpu, layout: Option<&wgpu::PipelineLayout>, frame: BindingResource) -> Results {
    let module = gpu.create_module(SOURCE);
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        layout,
        ..describe_compute(&module)
    });
    let mag_filter = wgpu::FilterMode::Linear;
    let sampler =
        gpu.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, ..Default::default() });
    let buffer = gpu.create_buffer(&[0; 4 * 33]);
    let resources =
        [(0, frame), (1, BindingResource::Sampler(&sampler)), (3, buffer.as_entire_binding())];
    gpu.dispatch(&pipeline, &gpu.create_group(&pipeline.get_bind_group_layout(0), &resources));
    let words = gpu.read_buffer(&buffer);
    let colors: Vec<Color> =
        words.as_chunks().0.iter().map(|color| color.map(f32::from_bits)).collect();
    let size = [colors[0][0] as u32, colors[0][1] as u32];
    Results { size, loaded: colors[1..17].to_vec(), sampled: colors[17..].to_vec() }
}

#[track_caller]
fn assert_colors(actual: &[Color], get_expected: impl Fn(usize, usize) -> Color) {
    for (index, actual) in actual.iter().enumerate() {
        let expected = get_expected(index % 4, index / 4);
        let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1.0 / 255.0);
        assert!(is_close, "texel {index} is {actual:?}, not {expected:?}");
    }
}

fn get_rgba_texel(x: usize, y: usize) -> [u8; 4] {
    [x * 60, y * 60, 10 + x * y * 20, 255 - x].map(|value| value as u8)
}

fn get_rgba_color(x: usize, y: usize) -> Color {
    get_rgba_texel(x, y).map(|value| f32::from(value) / 255.0)
}

fn create_rgba_view(gpu: &Gpu) -> wgpu::TextureView {
    let texels: [_; 16] = array::from_fn(|index| get_rgba_texel(index % 4, index / 4));
    gpu.create_view(TextureFormat::Rgba8Unorm, [4, 4], texels.as_flattened())
}

#[test]
fn rgba_texture_and_plain_view_are_read_unchanged() {
    let gpu = open_gpu();
    let view = create_rgba_view(&gpu);
    let texture = gpu.device.create_external_texture(&RGBA, &[&view]);
    for frame in [BindingResource::ExternalTexture(&texture), BindingResource::TextureView(&view)] {
        let results = read_frame(&gpu, None, frame);
        assert_eq!(results.size, [4, 4]);
        assert_colors(&results.loaded, get_rgba_color);
        assert_colors(&results.sampled, get_rgba_color);
    }
}

#[test]
fn rotated_crop_is_clamped_to_its_edges() {
    let gpu = open_gpu();
    // Columns 1 and 2 of rows 0 to 2, turned clockwise.
    let descriptor = ExternalTextureDescriptor {
        width: 3,
        height: 2,
        sample_transform: [0.0, -0.75, 0.5, 0.0, 0.25, 0.75],
        load_transform: [0.0, -1.0, 1.0, 0.0, 1.0, 2.0],
        ..RGBA
    };
    let texture = gpu.device.create_external_texture(&descriptor, &[&create_rgba_view(&gpu)]);
    let entries = [
        describe_entry(3, describe_storage_buffer(0)),
        describe_entry(0, wgpu::BindingType::ExternalTexture),
        describe_entry(1, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
    ];
    let (layout, _) = gpu.create_layouts(&entries, 0);
    let results = read_frame(&gpu, Some(&layout), BindingResource::ExternalTexture(&texture));
    assert_eq!(results.size, [3, 2]);
    let get_expected = |x: usize, y: usize| get_rgba_color(1 + y.min(1), 2 - x.min(2));
    assert_colors(&results.loaded, get_expected);
    assert_colors(&results.sampled, get_expected);
}

#[test]
fn nv12_and_yu12_are_converted_to_the_destination_color_space() {
    const CHROMA: [[u8; 2]; 4] = [[128, 128], [118, 140], [138, 120], [122, 122]];
    let get_luma = |x: usize, y: usize| (10 + x * 30 + y * 45) as u8;
    let convert = |luma: u8, [u, v]: [f32; 2]| {
        let (y, u, v) = (f32::from(luma) / 255.0, u / 255.0 - 0.5, v / 255.0 - 0.5);
        let [r, g, b] = [y + 1.402 * v, y - 0.344 * u - 0.714 * v, y + 1.772 * u].map(|value| {
            if value < 0.081 { value / 4.5 } else { ((value + 0.099) / 1.099).powf(1.0 / 0.45) }
        });
        let [r, g, b] = [0.75 * r + 0.25 * g, g, b].map(|value| {
            if value < 0.0031308 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
        });
        [r, g, b, 1.0]
    };

    let gpu = open_gpu();
    let luma: [u8; 16] = array::from_fn(|index| get_luma(index % 4, index / 4));
    let luma = gpu.create_view(TextureFormat::R8Unorm, [4, 4], &luma);
    let chroma = gpu.create_view(TextureFormat::Rg8Unorm, [2, 2], CHROMA.as_flattened());
    let [u, v] = [0, 1].map(|channel| {
        gpu.create_view(TextureFormat::R8Unorm, [2, 2], &CHROMA.map(|texel| texel[channel]))
    });
    let cases: [(_, &[_]); 2] = [(NV12, &[&luma, &chroma]), (YU12, &[&luma, &u, &v])];
    for (descriptor, planes) in cases {
        let texture = gpu.device.create_external_texture(&descriptor, planes);
        let results = read_frame(&gpu, None, BindingResource::ExternalTexture(&texture));
        assert_eq!(results.size, [4, 4]);
        assert_colors(&results.loaded, |x, y| {
            convert(get_luma(x, y), CHROMA[x / 2 + y / 2 * 2].map(f32::from))
        });
        assert_colors(&results.sampled, |x, y| {
            let [s, t] = [x, y].map(|index| [0.0, 0.25, 0.75, 1.0][index]);
            let weights = [(1.0 - s) * (1.0 - t), s * (1.0 - t), (1.0 - s) * t, s * t];
            let filter = |channel: usize| {
                CHROMA
                    .iter()
                    .zip(weights)
                    .map(|(texel, weight)| f32::from(texel[channel]) * weight)
                    .sum()
            };
            convert(get_luma(x, y), [filter(0), filter(1)])
        });
    }
}

#[test]
fn one_pipeline_reads_three_formats_at_once() {
    let gpu = open_gpu();
    let module = gpu.create_module(
        "@group(0) @binding(0) var rgba: texture_external;
        @group(0) @binding(1) var<storage, read_write> results: array<vec4f, 3>;
        @group(0) @binding(3) var yu12: texture_external;
        @group(0) @binding(6) var nv12: texture_external;
        @group(0) @binding(2) var unused: texture_external;
        fn load(frame: texture_external) -> vec4f { return textureLoad(frame, vec2(0)); }
        @compute @workgroup_size(1) fn main() {
            results = array(load(rgba), load(yu12), load(nv12));
        }",
    );
    let pipeline = gpu.device.create_compute_pipeline(&describe_compute(&module));
    assert_eq!(gpu.count_pipelines(), [1, 0]);
    // Y, U and V become red, green and blue unchanged.
    let create_texture = |format, planes: &[&[u8]]| {
        let create_view = |texel: &&[u8]| {
            let format = match texel.len() {
                1 => TextureFormat::R8Unorm,
                2 => TextureFormat::Rg8Unorm,
                _ => TextureFormat::Rgba8Unorm,
            };
            gpu.create_view(format, [1, 1], texel)
        };
        let descriptor = ExternalTextureDescriptor {
            format,
            yuv_conversion_matrix: array::from_fn(|index| f32::from(index % 5 == 0)),
            gamut_conversion_matrix: array::from_fn(|index| f32::from(index % 4 == 0)),
            src_transfer_function: Default::default(),
            dst_transfer_function: Default::default(),
            ..RGBA
        };
        let views: Vec<_> = planes.iter().map(create_view).collect();
        gpu.device.create_external_texture(&descriptor, &views.iter().collect::<Vec<_>>())
    };
    let rgba = create_texture(ExternalTextureFormat::Rgba, &[&[10, 20, 30, 40]]);
    let yu12 = create_texture(ExternalTextureFormat::Yu12, &[&[50], &[60], &[70]]);
    let nv12 = create_texture(ExternalTextureFormat::Nv12, &[&[80], &[90, 100]]);
    let buffer = gpu.create_buffer(&[0; 12]);
    let resources = [
        (0, BindingResource::ExternalTexture(&rgba)),
        (1, buffer.as_entire_binding()),
        (3, BindingResource::ExternalTexture(&yu12)),
        (6, BindingResource::ExternalTexture(&nv12)),
    ];
    gpu.dispatch(&pipeline, &gpu.create_group(&pipeline.get_bind_group_layout(0), &resources));
    let to_code = |word| (f32::from_bits(word) * 255.0).round() as u8;
    let codes: Vec<u8> = gpu.read_buffer(&buffer).into_iter().map(to_code).collect();
    assert_eq!(codes, [10, 20, 30, 40, 50, 60, 70, 255, 80, 90, 100, 255]);
}

#[test]
fn external_texture_counts_as_three_sampled_textures() {
    let limits = wgpu::Limits { max_sampled_textures_per_shader_stage: 12, ..Default::default() };
    let gpu = Gpu::open_wrapped_with_limits(Features::EXTERNAL_TEXTURE, Some(limits));
    let entries =
        [0, 1, 2, 3, 4].map(|binding| describe_entry(binding, wgpu::BindingType::ExternalTexture));
    assert_eq!(gpu.catch_error(|| gpu.create_layouts(&entries[..4], 0)), None);
    gpu.assert_error("count was 15", || gpu.create_layouts(&entries, 0));
}

#[test]
fn invalid_planes_are_errors() {
    let gpu = open_gpu();
    let create_view = |format, usage, mip_level_count| {
        let descriptor =
            wgpu::TextureDescriptor { mip_level_count, ..describe_texture(format, [4, 4], usage) };
        gpu.device.create_texture(&descriptor).create_view(&Default::default())
    };
    let usage = wgpu::TextureUsages::TEXTURE_BINDING;
    let rgba = create_rgba_view(&gpu);
    let red = create_view(TextureFormat::R8Unorm, usage, 1);
    let small_red = gpu.create_view(TextureFormat::R8Unorm, [2, 2], &[0; 4]);
    let cases: [(&str, _, &[_]); 9] = [
        ("plane count of Yu12 is 3, not 2", YU12, &[&red, &red]),
        ("plane 2 of the external texture is a view of a Rgba8Unorm", YU12, &[&red, &red, &rgba]),
        ("same size, not [2, 2] and [4, 4]", YU12, &[&red, &small_red, &red]),
        ("R8Uint", YU12, &[&red, &red, &create_view(TextureFormat::R8Uint, usage, 1)]),
        ("plane count of Nv12 is 2, not 1", NV12, &[&rgba]),
        ("component count of 1", NV12, &[&rgba, &rgba]),
        ("more than one mip level", RGBA, &[&create_view(TextureFormat::Rgba8Unorm, usage, 2)]),
        ("Rgba8Uint", RGBA, &[&create_view(TextureFormat::Rgba8Uint, usage, 1)]),
        (
            "TEXTURE_BINDING",
            RGBA,
            &[&create_view(TextureFormat::Rgba8Unorm, wgpu::TextureUsages::RENDER_ATTACHMENT, 1)],
        ),
    ];
    let (_, layout) =
        gpu.create_layouts(&[describe_entry(0, wgpu::BindingType::ExternalTexture)], 0);
    for (expected, descriptor, planes) in cases {
        let mut texture = None;
        gpu.assert_error(expected, || {
            texture = Some(gpu.device.create_external_texture(&descriptor, planes))
        });
        let resource = BindingResource::ExternalTexture(texture.as_ref().unwrap());
        gpu.assert_error("invalid external texture", || {
            gpu.create_group(&layout, &[(0, resource)])
        });
    }
}

#[test]
fn misplaced_or_destroyed_texture_is_an_error() {
    let gpu = open_gpu();
    let texture = gpu.device.create_external_texture(&RGBA, &[&create_rgba_view(&gpu)]);
    let resources = [(0, BindingResource::ExternalTexture(&texture))];
    let (_, other_layout) = gpu.create_layouts(&[describe_entry(0, describe_storage_buffer(0))], 0);
    gpu.assert_error("not in the layout", || gpu.create_group(&other_layout, &resources));

    let (_, layout) =
        gpu.create_layouts(&[describe_entry(0, wgpu::BindingType::ExternalTexture)], 0);
    let group = gpu.create_group(&layout, &resources);
    let bind = || {
        gpu.submit(|encoder| {
            encoder.begin_compute_pass(&Default::default()).set_bind_group(0, &group, &[])
        })
    };
    assert_eq!(gpu.catch_error(bind), None);
    texture.destroy();
    gpu.assert_error("destroyed", bind);
}

#[test]
fn external_textures_need_their_feature() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let view = create_rgba_view(&gpu);
    gpu.assert_error("EXTERNAL_TEXTURE", || gpu.device.create_external_texture(&RGBA, &[&view]));
    let entries = [describe_entry(0, wgpu::BindingType::ExternalTexture)];
    gpu.assert_error("EXTERNAL_TEXTURE", || gpu.create_layouts(&entries, 0));
}
