//! Compares `texture_external` with a CPU reference implementation.

use std::sync::LazyLock;

use testkit::gpu::wgpu::TextureFormat;
use testkit::gpu::{Binding, Buffer, Kernel, Shader, Texture, apply_test_environment};
use wgslc::external_texture::{ColorSpace, Frame, Planes, Rotation, SampleAlignment, YuvEncoding};
use wgslc::reflection::ResourceKind;
use wgslc::{ExternalBindings, ExternalTextureParams, Options};

use super::create_repeat_sampler;
use super::frame_reference::{Plane, VideoFrame};
use crate::generate_random_bits;

/// The largest allowed difference from the reference: one step of a 10-bit signal.
pub const TOLERANCE: f64 = 1.0 / 1023.0;

/// The prefix of every shader in this file. Each query loads one texel and takes one sample.
pub const QUERY_SHADER: &str = "
    struct Query { texel: vec2i, uv: vec2f }
    struct QueryResult { loaded: vec4f, sampled: vec4f, size: vec4f }
    @group(1) @binding(0) var<storage> queries: array<Query>;
    @group(1) @binding(1) var<storage, read_write> results: array<QueryResult>;
    @group(1) @binding(2) var linear_sampler: sampler;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
        results[id.x] = run_query(queries[id.x]);
    }";

pub const DIRECT_ACCESS: &str = "
    @group(0) @binding(0) var frame: texture_external;
    fn run_query(query: Query) -> QueryResult {
        return QueryResult(
            textureLoad(frame, query.texel),
            textureSampleBaseClampToEdge(frame, linear_sampler, query.uv),
            vec4f(vec2f(textureDimensions(frame)), 0, 0),
        );
    }";

static DIRECT_SHADER: LazyLock<Shader> =
    LazyLock::new(|| Shader::new(&[QUERY_SHADER, DIRECT_ACCESS].concat()));

fn create_yuv_frame(luma_size: [u32; 2], chroma_size: [u32; 2], encoding: YuvEncoding) -> Frame {
    Frame::new(Planes::Yuv { luma_size, chroma_size, encoding })
}

/// The size and channel count of each plane, the bits in a sample, and their alignment.
fn describe_planes(planes: Planes) -> (Vec<([u32; 2], usize)>, u32, SampleAlignment) {
    match planes {
        Planes::Rgba { size } => (vec![(size, 4)], 8, SampleAlignment::HighBits),
        Planes::Yuv { luma_size, chroma_size, encoding } => {
            (vec![(luma_size, 1), (chroma_size, 2)], encoding.bits, SampleAlignment::HighBits)
        }
        Planes::SemiPlanar { luma_size, chroma_size, encoding, alignment } => {
            (vec![(luma_size, 1), (chroma_size, 2)], encoding.bits, alignment)
        }
        Planes::Planar { luma_size, chroma_size, encoding, alignment } => {
            (vec![(luma_size, 1), (chroma_size, 1), (chroma_size, 1)], encoding.bits, alignment)
        }
        planes => unreachable!("{planes:?} is not modelled"),
    }
}

/// Fills `frame` with random samples, so that reading the wrong texel gives the wrong color.
pub fn generate_video_frame(frame: Frame, seed: u32) -> VideoFrame {
    generate_samples_in_ranges(frame, seed, [[0.0, 1.0]; 2])
}

/// `ranges` has the bounds of plane 0's samples and of the others', as fractions of all codes.
pub fn generate_samples_in_ranges(frame: Frame, seed: u32, ranges: [[f64; 2]; 2]) -> VideoFrame {
    let (planes, bits, _) = describe_planes(frame.planes);
    let mut fractions = generate_random_bits(seed).map(|value| f64::from(value) / 2f64.powi(32));
    let planes = planes.into_iter().enumerate().map(|(index, (size, _))| {
        let [min, max] = ranges[index.min(1)];
        let mut generate_code =
            || ((min + (max - min) * fractions.next().unwrap()) * f64::from(1 << bits)) as u16;
        let texels = (0..size[0] * size[1]).map(|_| [(); 4].map(|_| generate_code()));
        Plane { size, codes: texels.collect() }
    });
    VideoFrame { frame, planes: planes.collect() }
}

pub fn upload_planes(video: &VideoFrame) -> Vec<Binding> {
    use TextureFormat::*;
    let (planes, bits, alignment) = describe_planes(video.frame.planes);
    let shift = if alignment == SampleAlignment::HighBits { 16 - bits } else { 0 };
    let textures =
        video.planes.iter().zip(planes).map(|(plane, ([width, height], channel_count))| {
            let formats = [[R8Unorm, R16Unorm], [Rg8Unorm, Rg16Unorm], [Rgba8Unorm, Rgba16Unorm]]
                [channel_count / 2];
            let texture = Texture::new_2d(formats[usize::from(bits > 8)], width, height);
            let codes = plane.codes.iter().flat_map(|texel| &texel[..channel_count]);
            match bits {
                8 => texture.with_texels(&codes.map(|&code| code as u8).collect::<Vec<_>>()),
                _ => texture.with_texels(&codes.map(|code| code << shift).collect::<Vec<_>>()),
            }
        });
    textures.map(|texture| texture.as_sampled()).collect()
}

/// Plane 0, plane 1 and the parameter block, for the default options.
pub fn upload_frame(video: &VideoFrame) -> [Binding; 3] {
    let planes = upload_planes(video);
    let params = ExternalTextureParams::new(&video.frame).unwrap().to_bytes();
    [planes[0].clone(), planes[planes.len() - 1].clone(), Buffer::new(&params).as_uniform()]
}

fn bind_frame(shader: &Shader, binding_points: [(u32, u32); 3], resources: [Binding; 3]) -> Shader {
    let bind = |shader: Shader, ((group, binding), resource)| shader.bind(group, binding, resource);
    binding_points.into_iter().zip(resources).fold(shader.clone(), bind)
}

const DEFAULT_BINDING_POINTS: [(u32, u32); 3] = [(0, 0), (0, 1), (0, 2)];

pub type Query = ([i32; 2], [f32; 2]);
/// The loaded color, the sampled color and the dimensions.
pub type QueryResult = [[f32; 4]; 3];

/// A pipeline of [`QUERY_SHADER`] that runs any number of batches of queries.
pub struct QueryRunner {
    kernel: Kernel,
    queries: Buffer,
    results: Buffer,
}

impl QueryRunner {
    const MAX_QUERY_COUNT: usize = 2048;

    pub fn new(shader: Shader) -> Self {
        let queries = Buffer::zeroed::<[u32; 4]>(Self::MAX_QUERY_COUNT);
        let results = Buffer::zeroed::<QueryResult>(Self::MAX_QUERY_COUNT);
        let kernel = shader
            .bind(1, 0, queries.as_read_only_storage())
            .bind(1, 1, results.as_storage())
            .bind(1, 2, create_repeat_sampler())
            .create_kernel();
        Self { kernel, queries, results }
    }

    pub fn run_queries(&self, queries: &[Query]) -> Vec<QueryResult> {
        let words = queries
            .iter()
            .map(|(texel, uv)| [texel.map(|value| value as u32), uv.map(f32::to_bits)]);
        self.queries.write(&words.collect::<Vec<_>>());
        self.kernel.dispatch([queries.len() as u32, 1, 1]);
        self.results.read()[..queries.len()].to_vec()
    }

    /// Compares each query with the reference, and returns the largest difference. Samples are at
    /// `subtexel` within each texel.
    #[track_caller]
    pub fn check_video(&self, video: &VideoFrame, subtexel: f32) -> f64 {
        let (frame, displayed) = (video.frame, video.get_displayed_texels());
        let size = [displayed[0].len(), displayed.len()];
        let queries = generate_queries(size.map(|value| value as i32), subtexel);
        let mut max_error = 0.0;
        for (&(texel, uv), [loaded, sampled, dimensions]) in
            queries.iter().zip(self.run_queries(&queries))
        {
            assert_eq!(dimensions[..2], size.map(|value| value as f32), "dimensions of {frame:?}");
            for (operation, actual, expected) in [
                ("load", loaded, video.load_displayed_texel(&displayed, texel)),
                ("sample", sampled, video.sample_texel(uv.map(f64::from))),
            ] {
                let errors =
                    [0, 1, 2, 3].map(|index| (f64::from(actual[index]) - expected[index]).abs());
                assert!(
                    errors.iter().all(|&error| error <= TOLERANCE),
                    "the {operation} at {texel:?} is {actual:?}, not {expected:?}, in {frame:?}"
                );
                max_error = errors.into_iter().fold(max_error, f64::max);
            }
        }
        max_error
    }
}

pub const TEXEL_CENTER: f32 = 0.5;

/// Queries each texel, a border two texels wide, and two distant points.
fn generate_queries([width, height]: [i32; 2], subtexel: f32) -> Vec<Query> {
    let texels = (-2..height + 2).flat_map(|y| (-2..width + 2).map(move |x| [x, y]));
    let to_uv = |[x, y]: [i32; 2]| {
        [(x as f32 + subtexel) / width as f32, (y as f32 + subtexel) / height as f32]
    };
    texels.chain([[i32::MAX, 0], [1, i32::MIN]]).map(|texel| (texel, to_uv(texel))).collect()
}

#[track_caller]
fn check_shader(shader: Shader, video: &VideoFrame) {
    QueryRunner::new(shader).check_video(video, TEXEL_CENTER);
}

#[test]
fn odd_sized_frame_loads_the_chroma_of_each_pair() {
    let video = generate_video_frame(Frame { source: ColorSpace::SRGB, ..Frame::nv12([7, 5]) }, 2);
    let queries = generate_queries([7, 5], TEXEL_CENTER);
    let shader = bind_frame(&DIRECT_SHADER, DEFAULT_BINDING_POINTS, upload_frame(&video));
    let results = QueryRunner::new(shader).run_queries(&queries);
    for ((texel, _), [loaded, ..]) in queries.into_iter().zip(results) {
        testkit::gpu::assert_close(
            &loaded,
            &video.load_texel(texel).map(|value| value as f32),
            TOLERANCE as f32,
        );
    }
}

#[test]
fn external_texture_passes_through_nested_calls_and_let() {
    const NESTED: &str = "
        @group(0) @binding(1) var first: texture_external;
        @group(0) @binding(0) var second: texture_external;
        @group(1) @binding(3) var<uniform> uses_second: u32;
        fn size(t: texture_external) -> vec4f { return vec4f(vec2f(textureDimensions(t)), 0, 0); }
        fn read(query: Query, s: sampler, t: texture_external) -> QueryResult {
            let same = t;
            let sampled = textureSampleBaseClampToEdge(same, s, query.uv);
            return QueryResult(textureLoad(t, vec2u(query.texel)), sampled, size(same));
        }
        fn choose(a: texture_external, query: Query, b: texture_external) -> QueryResult {
            let s = linear_sampler;
            if uses_second == 1 { return read(query, s, b); }
            return read(query, s, a);
        }
        fn run_query(query: Query) -> QueryResult {
            let t = second;
            return choose(first, query, t);
        }";
    let rotated = Frame {
        rotation: Rotation::Clockwise270,
        ..create_yuv_frame([8, 4], [8, 4], YuvEncoding::BT709)
    };
    let videos = [
        generate_video_frame(rotated, 3),
        generate_video_frame(Frame::new(Planes::Rgba { size: [4, 2] }), 4),
    ];
    let shader = Shader::new(&[QUERY_SHADER, NESTED].concat());
    // The added bindings are assigned in declaration order, not binding order.
    let shader = bind_frame(&shader, [(0, 1), (0, 2), (0, 3)], upload_frame(&videos[0]));
    let shader = bind_frame(&shader, [(0, 0), (0, 4), (0, 5)], upload_frame(&videos[1]));
    for (choice, video) in (0u32..).zip(&videos) {
        check_shader(shader.clone().bind(1, 3, Buffer::new(&[choice]).as_uniform()), video);
    }
}

#[test]
fn added_bindings_are_configurable_and_reflected() {
    let binding_at = |group, binding| wgslc::Binding { group, binding };
    let mut options = Options::default();
    options.bindings.moved.insert(binding_at(0, 0), binding_at(0, 3));
    options.bindings.external.insert(
        binding_at(0, 0),
        ExternalBindings { plane1: binding_at(2, 1), params: binding_at(0, 0) },
    );
    let output =
        wgslc::compile(&[QUERY_SHADER, DIRECT_ACCESS].concat(), &apply_test_environment(&options))
            .unwrap();
    let frame = &output.reflection.resources[0];
    assert_eq!(frame.emitted, binding_at(0, 3));
    let ResourceKind::ExternalTexture { plane1, params, .. } = frame.kind else {
        panic!("{frame:?}")
    };
    assert_eq!((plane1, params), (Some(binding_at(2, 1)), Some(binding_at(0, 0))));

    let video = generate_video_frame(create_yuv_frame([8, 4], [8, 4], YuvEncoding::BT709), 5);
    let shader = Shader::from_words(output.words);
    check_shader(bind_frame(&shader, [(0, 3), (2, 1), (0, 0)], upload_frame(&video)), &video);
}

#[test]
fn loads_stay_in_bounds_for_any_parameter_block() {
    // Every texel is from 100 to 199, while a robust device reads zero outside a plane.
    let plane = |format, size: [u32; 2], channels: u32| {
        let codes = generate_random_bits(6)
            .map(|value| 100 + (value % 100) as u8)
            .take((size[0] * size[1] * channels) as usize);
        Texture::new_2d(format, size[0], size[1])
            .with_texels(&codes.collect::<Vec<_>>())
            .as_sampled()
    };
    let planes =
        [plane(TextureFormat::R8Unorm, [6, 4], 1), plane(TextureFormat::Rg8Unorm, [3, 2], 2)];
    let extremes = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 1e30, 4e9, 3.0, 0.5];
    for seed in 0..12 {
        let mut garbage = generate_random_bits(seed).map(|bits| match seed % 2 {
            0 => f32::from_bits(bits),
            _ => extremes[bits as usize % extremes.len()],
        });
        let mut pair = || [(); 2].map(|_| garbage.next().unwrap());
        // Only the color conversion is valid: it is the identity on Y, U and V.
        let params = ExternalTextureParams {
            num_planes: 2 + seed * 1000,
            yuv_to_rgb_only: true,
            yuv_to_rgb: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
            load_transform: [pair(), pair(), pair()],
            last_texel: pair().map(f32::to_bits),
            plane1_factor: pair(),
            ..ExternalTextureParams::new(&Frame::nv12([6, 4])).unwrap()
        };
        let [luma, chroma] = planes.clone();
        let resources = [luma, chroma, Buffer::new(&params.to_bytes()).as_uniform()];
        let runner =
            QueryRunner::new(bind_frame(&DIRECT_SHADER, DEFAULT_BINDING_POINTS, resources));
        for [loaded, ..] in runner.run_queries(&generate_queries([6, 4], TEXEL_CENTER)) {
            let is_in_bounds =
                loaded[..3].iter().all(|value| (99.5..199.5).contains(&(value * 255.0)));
            assert!(is_in_bounds, "{loaded:?} is not the value of any texel, with {params:?}");
        }
    }
}
