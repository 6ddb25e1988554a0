//! `ExternalPlanes::YcbcrSampler` through raw Vulkan. It is in this target because only the
//! validation layer checks which instructions may use a sampler with a `VkSamplerYcbcrConversion`.

#[path = "../gpu/textures/frame_reference.rs"]
mod frame_reference;

use std::sync::LazyLock;

use frame_reference::{Plane, VideoFrame};
use testkit::gpu::{Gpu, YcbcrDispatch, YcbcrImage, apply_test_environment, bytemuck, vk};
use wgslc::external_texture::{
    ColorSpace, Crop, ExternalTextureBlock, Frame, Planes, Rotation, YuvEncoding, YuvMatrix,
    YuvRange,
};
use wgslc::{ExternalPlanes, ExternalTextureLayout, ExternalTextureOptions, Options};

/// Loads each texel of a grid that starts at (-1, -1), and samples a quarter texel off its center.
const SOURCE: &str = "
    struct QueryResult { loaded: vec4f, sampled: vec4f, size: vec4f }
    @group(0) @binding(0) var frame: texture_external;
    @group(0) @binding(1) var ignored: sampler;
    @group(0) @binding(2) var<storage, read_write> results: array<QueryResult>;
    fn query(video: texture_external, texel: vec2i) -> QueryResult {
        let size = vec2f(textureDimensions(video));
        let sampled = textureSampleBaseClampToEdge(video, ignored, (vec2f(texel) + 0.75) / size);
        return QueryResult(textureLoad(video, texel), sampled, size.xyxy);
    }
    @compute @workgroup_size(10, 10)
    fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
        results[index] = query(frame, vec2i(id.xy) - 1);
    }";

const GRID_SIZE: usize = 10;
const PARAMS_BINDING: u32 = 4;
const LUMA_SIZE: [u32; 2] = [8, 6];

const NV12: vk::Format = vk::Format::G8_B8R8_2PLANE_420_UNORM;
const I420: vk::Format = vk::Format::G8_B8_R8_3PLANE_420_UNORM;
const I444: vk::Format = vk::Format::G8_B8_R8_3PLANE_444_UNORM;
const P010: vk::Format = vk::Format::G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16;

static GPU: LazyLock<Gpu> = LazyLock::new(Gpu::open_with_validation_layer);

fn get_chroma_size(format: vk::Format) -> [u32; 2] {
    if format == I444 { LUMA_SIZE } else { LUMA_SIZE.map(|length| length / 2) }
}

#[derive(Clone, Copy, Debug)]
struct Case {
    /// The image as a two-plane frame, for the CPU reference.
    frame: Frame,
    encoding: YuvEncoding,
    format: vk::Format,
    /// With `RGB_IDENTITY`, the shader converts to RGB.
    model: vk::SamplerYcbcrModelConversion,
    filter: vk::Filter,
    layout: ExternalTextureLayout,
}

impl Case {
    fn new(format: vk::Format, encoding: YuvEncoding, source: ColorSpace) -> Self {
        let planes =
            Planes::Yuv { luma_size: LUMA_SIZE, chroma_size: get_chroma_size(format), encoding };
        Self {
            frame: Frame { source, ..Frame::new(planes) },
            encoding,
            format,
            model: vk::SamplerYcbcrModelConversion::RGB_IDENTITY,
            filter: vk::Filter::NEAREST,
            layout: ExternalTextureLayout::Bytes272,
        }
    }

    fn new_nv12() -> Self {
        Self::new(NV12, YuvEncoding::BT709, ColorSpace::BT709)
    }

    /// A driver may round filtered values to the format's precision, so the codes are multiples of
    /// 16, which stay integral under the bilinear weights of `SOURCE`. Subsampled chroma is
    /// constant, because its location depends on the device.
    fn generate_video_frame(&self) -> VideoFrame {
        let create_plane = |size: [u32; 2], get_texel: fn(u32) -> [u32; 2]| {
            let scale = |value: u32| (value << (self.encoding.bits - 4)) as u16;
            let texels = (0..size[0] * size[1]).map(get_texel);
            Plane {
                size,
                codes: texels.map(|[red, green]| [red, green, 0, 0].map(scale)).collect(),
            }
        };
        let luma = create_plane(LUMA_SIZE, |index| [5 + index * 3 % 7, 0]);
        let chroma = match get_chroma_size(self.format) {
            LUMA_SIZE => create_plane(LUMA_SIZE, |index| [7 + index % 3, 6 + index % 5]),
            size => create_plane(size, |_| [7, 9]),
        };
        VideoFrame { frame: self.frame, planes: vec![luma, chroma] }
    }

    fn create_image(&self, video: &VideoFrame) -> YcbcrImage {
        let channels_by_plane: &[_] = match self.format {
            I420 | I444 => &[(0, 0..1), (1, 0..1), (1, 1..2)],
            _ => &[(0, 0..1), (1, 0..2)],
        };
        let planes = channels_by_plane.iter().map(|(index, channels)| {
            let plane: &Plane = &video.planes[*index];
            let codes = plane.codes.iter().flat_map(|texel| &texel[channels.clone()]);
            let bytes = match self.encoding.bits {
                8 => codes.map(|&code| code as u8).collect(),
                // Vulkan ignores the low bits, but lavapipe normalizes all 16. With the high bits
                // replicated there, both give the same value.
                bits => {
                    let replicate = |code: &u16| code << (16 - bits) | code >> (2 * bits - 16);
                    codes.map(replicate).flat_map(u16::to_ne_bytes).collect()
                }
            };
            (plane.size, bytes)
        });
        let range = match self.encoding.range {
            YuvRange::Limited => vk::SamplerYcbcrRange::ITU_NARROW,
            YuvRange::Full => vk::SamplerYcbcrRange::ITU_FULL,
        };
        let Self { format, model, filter, .. } = *self;
        YcbcrImage { format, model, range, filter, planes: planes.collect() }
    }

    #[track_caller]
    fn check(&self) {
        let (layout, planes) = (self.layout, ExternalPlanes::YcbcrSampler);
        let external_textures = ExternalTextureOptions { layout, planes, ..Default::default() };
        let options = apply_test_environment(&Options { external_textures, ..Options::default() });
        let words = &wgslc::compile(SOURCE, &options).unwrap().words;
        testkit::spirv::assert_valid(words);
        let video = self.generate_video_frame();
        let image = &self.create_image(&video);
        let name = format!("a YCbCr sampler of {:?} with filter {:?}", self.format, self.filter);
        if !GPU.check_support(&name, image.is_supported(&GPU)) {
            return;
        }

        let is_identity = self.model == vk::SamplerYcbcrModelConversion::RGB_IDENTITY;
        let planes = Planes::YcbcrSampler {
            size: LUMA_SIZE,
            encoding: is_identity.then_some(self.encoding),
        };
        let block =
            ExternalTextureBlock::new(&Frame { planes, ..self.frame }, &options.external_textures);
        let params = &block.unwrap().to_bytes();
        let output_size = GRID_SIZE * GRID_SIZE * size_of::<[[f32; 4]; 3]>();
        let dispatch =
            YcbcrDispatch { words, image, params_binding: PARAMS_BINDING, params, output_size };
        self.compare_results(&video, &bytemuck::pod_collect_to_vec(&dispatch.run(&GPU)));
    }

    #[track_caller]
    fn compare_results(&self, video: &VideoFrame, results: &[[[f32; 4]; 3]]) {
        let displayed = video.get_displayed_texels();
        let size = [displayed[0].len(), displayed.len()].map(|length| length as i32);
        // The immutable sampler's filter applies, and not that of the shader's sampler.
        let sample = |texel: [i32; 2]| match self.filter {
            vk::Filter::NEAREST => {
                video.load_texel([0, 1].map(|axis| texel[axis].clamp(0, size[axis] - 1)))
            }
            _ => video.sample_texel(
                [0, 1].map(|axis| (f64::from(texel[axis]) + 0.75) / f64::from(size[axis])),
            ),
        };
        assert_eq!(results.len(), GRID_SIZE * GRID_SIZE);
        for (index, [loaded, sampled, dimensions]) in results.iter().enumerate() {
            assert_eq!(dimensions[..2], size.map(|length| length as f32), "{self:?}");
            let texel = [index % GRID_SIZE, index / GRID_SIZE].map(|value| value as i32 - 1);
            for (operation, actual, expected) in
                [("load", loaded, video.load_texel(texel)), ("sample", sampled, sample(texel))]
            {
                let is_close = |component: usize| {
                    (f64::from(actual[component]) - expected[component]).abs() <= 1.0 / 1023.0
                };
                assert!(
                    (0..4).all(is_close),
                    "the {operation} at {texel:?} is {actual:?}, not {expected:?}, in {self:?}"
                );
            }
        }
    }
}

#[test]
fn every_rotation_mirror_and_crop() {
    use Rotation::{Clockwise90, Clockwise180, Clockwise270};
    let case = Case::new_nv12();
    for rotation in [Rotation::None, Clockwise90, Clockwise180, Clockwise270] {
        for mirrored in [false, true] {
            for crop in [None, Some(Crop { origin: [1, 2], size: [5, 3] })] {
                let frame = Frame { rotation, mirrored, crop, ..case.frame };
                for filter in [vk::Filter::NEAREST, vk::Filter::LINEAR] {
                    Case { frame, filter, ..case }.check();
                }
            }
        }
    }
}

#[test]
fn sampler_or_shader_converts_in_each_layout_and_filter() {
    use vk::SamplerYcbcrModelConversion as Model;
    let jpeg = YuvEncoding { matrix: YuvMatrix::Bt601, range: YuvRange::Full, bits: 8 };
    let [i420, i444] = [I420, I444].map(|format| Case::new(format, jpeg, ColorSpace::SRGB));
    for (case, converting_model) in
        [(Case::new_nv12(), Model::YCBCR_709), (i420, Model::YCBCR_601), (i444, Model::YCBCR_601)]
    {
        for model in [Model::RGB_IDENTITY, converting_model] {
            for &layout in ExternalTextureLayout::ALL {
                for filter in [vk::Filter::NEAREST, vk::Filter::LINEAR] {
                    Case { model, layout, filter, ..case }.check();
                }
            }
        }
    }
}

#[test]
fn ten_bit_hlg_and_pq() {
    use vk::SamplerYcbcrModelConversion as Model;
    for source in [ColorSpace::BT2100_HLG, ColorSpace::BT2100_PQ] {
        for model in [Model::RGB_IDENTITY, Model::YCBCR_2020] {
            let case = Case::new(P010, YuvEncoding::BT2100, source);
            Case { model, layout: ExternalTextureLayout::Bytes288, ..case }.check();
        }
    }
}
