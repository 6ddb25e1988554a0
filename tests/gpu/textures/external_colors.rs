//! Compares each layout, plane count and transfer function of `texture_external` with the CPU
//! reference. With `--nocapture`, each check prints its largest error.

use testkit::gpu::wgpu::TextureFormat;
use testkit::gpu::{Buffer, Draw, FULLSCREEN_VERTEX_SHADER, Shader, Texture, assert_close};
use wgslc::external_texture::{
    ColorSpace, Crop, ExternalTextureBlock, Frame, Planes, Rotation, SampleAlignment, Transfer,
    YuvEncoding, YuvMatrix, YuvRange,
};
use wgslc::{
    Binding, ExternalBindings, ExternalPlanes, ExternalTextureLayout, ExternalTextureOptions,
    Options,
};

use super::external::{
    DIRECT_ACCESS, QUERY_SHADER, QueryRunner, TEXEL_CENTER, TOLERANCE, generate_samples_in_ranges,
    upload_planes,
};
use super::frame_reference::{VideoFrame, apply_hlg_eotf, apply_pq_eotf};

const SIZE: [u32; 2] = [16, 12];
const HALF_SIZE: [u32; 2] = [8, 6];

fn create_options(layout: ExternalTextureLayout, planes: ExternalPlanes) -> ExternalTextureOptions {
    ExternalTextureOptions { layout, planes, ..Default::default() }
}

fn create_hdr_options() -> ExternalTextureOptions {
    create_options(ExternalTextureLayout::Bytes288, ExternalPlanes::UpToThree)
}

fn create_planes(
    plane_count: usize,
    [luma_size, chroma_size]: [[u32; 2]; 2],
    encoding: YuvEncoding,
    alignment: SampleAlignment,
) -> Planes {
    match plane_count {
        1 => Planes::Rgba { size: luma_size },
        2 => Planes::SemiPlanar { luma_size, chroma_size, encoding, alignment },
        _ => Planes::Planar { luma_size, chroma_size, encoding, alignment },
    }
}

fn generate_video(frame: Frame) -> VideoFrame {
    // Most random HDR codes are far outside the RGB cube, where BT.2100 defines no light.
    let ranges = match frame.source.transfer {
        Transfer::Hlg { .. } => [[0.25, 0.75], [0.41, 0.59]],
        Transfer::Pq { .. } => [[0.25, 0.55], [0.41, 0.59]],
        _ => [[0.0, 1.0]; 2],
    };
    let mut video = generate_samples_in_ranges(frame, 1, ranges);
    // The weights of half-size chroma at a luma texel's center are multiples of 1/16.
    let luma_size = video.planes[0].size;
    for plane in video.planes.iter_mut().filter(|plane| plane.size != luma_size) {
        round_down_codes(&mut plane.codes);
    }
    video
}

/// A driver may round filtered values to the texture's precision. Multiples of 16 stay integral.
fn round_down_codes(codes: &mut [[u16; 4]]) {
    codes.as_flattened_mut().iter_mut().for_each(|code| *code &= !15);
}

/// Compiles `source`, whose texture is at (0, 0), and binds `video` and `params` to it.
fn create_shader(
    source: &str,
    external_textures: &ExternalTextureOptions,
    video: &VideoFrame,
    params: &Buffer,
) -> Shader {
    let [plane0, plane1, plane2, block] = [0, 1, 2, 3].map(|binding| Binding { group: 0, binding });
    let mut options =
        Options { external_textures: external_textures.clone(), ..Options::default() };
    options.bindings.external.insert(plane0, ExternalBindings { plane1, params: block });
    options.bindings.external_plane2.insert(plane0, plane2);
    // Plane 0 is the placeholder for each plane that the frame lacks.
    let planes = upload_planes(video);
    let shader = Shader::with_options(source, &options).bind(0, 3, params.as_uniform());
    (0..external_textures.planes.image_count()).fold(shader, |shader, index| {
        shader.bind(0, index as u32, planes.get(index).unwrap_or(&planes[0]).clone())
    })
}

/// Checks the samples of `video` as each of `frames`, with one pipeline.
#[track_caller]
fn check_frames(
    options: &ExternalTextureOptions,
    mut video: VideoFrame,
    frames: impl IntoIterator<Item = Frame>,
    subtexel: f32,
) {
    let params = Buffer::zeroed::<u8>(options.layout.size() as usize);
    let source = [QUERY_SHADER, DIRECT_ACCESS].concat();
    let runner = QueryRunner::new(create_shader(&source, options, &video, &params));
    let errors = frames.into_iter().map(|frame| {
        video.frame = frame;
        params.write(&ExternalTextureBlock::new(&frame, options).unwrap().to_bytes());
        runner.check_video(&video, subtexel)
    });
    let max_error = errors.reduce(f64::max).expect("`frames` is not empty");
    println!("max error {max_error:.2e}: {:?}, {options:?}", video.frame.source.transfer);
}

#[track_caller]
fn check_frame(options: &ExternalTextureOptions, frame: Frame) {
    check_frames(options, generate_video(frame), [frame], TEXEL_CENTER);
}

/// Returns `frame` with each combination of rotation, mirroring and cropping.
fn generate_transforms(frame: Frame) -> impl Iterator<Item = Frame> {
    use Rotation::{Clockwise90, Clockwise180, Clockwise270};
    let crop = Some(Crop { origin: [2, 4], size: [10, 6] });
    let rotations = [Rotation::None, Clockwise90, Clockwise180, Clockwise270];
    rotations.into_iter().flat_map(move |rotation| {
        [(false, None), (true, None), (false, crop), (true, crop)].map(|(mirrored, crop)| Frame {
            rotation,
            mirrored,
            crop,
            ..frame
        })
    })
}

/// Checks every transform of each plane count, as the block decides it and as the host declares it.
fn check_each_plane_count(options: ExternalTextureOptions, sources: &[ColorSpace]) {
    use ExternalPlanes::{One, OneOrTwo, Three, Two, UpToThree};
    let cases: [(usize, &[ExternalPlanes]); 3] = [
        (1, &[One, OneOrTwo, UpToThree]),
        (2, &[Two, OneOrTwo, UpToThree]),
        (3, &[Three, UpToThree]),
    ];
    let is_hdr = matches!(sources[0].transfer, Transfer::Hlg { .. } | Transfer::Pq { .. });
    let encoding = if is_hdr { YuvEncoding::BT2100 } else { YuvEncoding::BT709 };
    for (plane_count, compatible) in cases {
        let planes =
            create_planes(plane_count, [SIZE, HALF_SIZE], encoding, SampleAlignment::HighBits);
        let frames: Vec<_> = sources
            .iter()
            .flat_map(|&source| generate_transforms(Frame { source, ..Frame::new(planes) }))
            .collect();
        for &planes in compatible {
            let options = ExternalTextureOptions { planes, ..options.clone() };
            check_frames(&options, generate_video(frames[0]), frames.clone(), TEXEL_CENTER);
        }
    }
}

const SDR_SOURCES: [ColorSpace; 4] = [
    ColorSpace::SRGB,
    ColorSpace::LINEAR_SRGB,
    ColorSpace { transfer: Transfer::Bt1886, ..ColorSpace::BT709 },
    ColorSpace::BT2020,
];

#[test]
fn sdr_in_272_bytes_with_each_plane_count_and_transform() {
    check_each_plane_count(ExternalTextureOptions::default(), &SDR_SOURCES);
}

#[test]
fn sdr_in_288_bytes_with_each_plane_count_and_transform() {
    check_each_plane_count(create_hdr_options(), &SDR_SOURCES);
}

#[test]
fn hlg_with_each_plane_count_and_transform() {
    check_each_plane_count(create_hdr_options(), &[ColorSpace::BT2100_HLG]);
}

#[test]
fn pq_with_each_plane_count_and_transform() {
    check_each_plane_count(create_hdr_options(), &[ColorSpace::BT2100_PQ]);
}

#[test]
fn skipped_conversion_with_each_plane_count_and_transform() {
    for &layout in ExternalTextureLayout::ALL {
        let options =
            ExternalTextureOptions { layout, skip_color_conversion: true, ..Default::default() };
        check_each_plane_count(options, &[ColorSpace::SRGB]);
    }
}

#[test]
fn odd_and_tiny_crops_and_each_subsampling() {
    for plane_count in [2, 3] {
        for chroma_size in [HALF_SIZE, [8, 12], SIZE] {
            let (encoding, alignment) = (YuvEncoding::BT709, SampleAlignment::LowBits);
            let frame = Frame {
                rotation: Rotation::Clockwise90,
                ..Frame::new(create_planes(plane_count, [SIZE, chroma_size], encoding, alignment))
            };
            let frames = [([3, 1], [7, 5]), ([15, 11], [1, 1]), ([4, 5], [1, 2])]
                .map(|(origin, size)| Frame { crop: Some(Crop { origin, size }), ..frame });
            check_frames(&create_hdr_options(), generate_video(frame), frames, TEXEL_CENTER);
        }
    }
}

#[test]
fn samples_between_texels_are_filtered_before_the_transfer_function() {
    for plane_count in 1..=3 {
        let (encoding, alignment) = (YuvEncoding::BT2100, SampleAlignment::LowBits);
        let planes = create_planes(plane_count, [SIZE, HALF_SIZE], encoding, alignment);
        let frame = Frame { planes, ..Frame::p010_hlg(SIZE) };
        let mut video = generate_video(frame);
        round_down_codes(&mut video.planes[0].codes);
        check_frames(&create_hdr_options(), video, generate_transforms(frame), 0.0);
    }
}

#[test]
fn each_matrix_range_depth_and_alignment() {
    use SampleAlignment::{HighBits, LowBits};
    let depths = [
        (8, HighBits),
        (8, LowBits),
        (10, HighBits),
        (10, LowBits),
        (12, HighBits),
        (12, LowBits),
        (16, LowBits),
    ];
    for plane_count in [2, 3] {
        for (bits, alignment) in depths {
            let frames = [YuvMatrix::Bt601, YuvMatrix::Bt709, YuvMatrix::Bt2020].map(|matrix| {
                [YuvRange::Limited, YuvRange::Full].map(|range| {
                    let encoding = YuvEncoding { matrix, range, bits };
                    Frame::new(create_planes(plane_count, [[8, 4]; 2], encoding, alignment))
                })
            });
            let video = generate_video(frames[0][0]);
            check_frames(&create_hdr_options(), video, frames.concat(), TEXEL_CENTER);
        }
    }
}

#[test]
fn each_sdr_color_space_conversion() {
    use ColorSpace as Space;
    let display = Space { transfer: Transfer::Bt1886, ..Space::BT709 };
    let conversions = [
        (Space::BT709, Space::SRGB),
        (Space::BT709, Space::LINEAR_SRGB),
        (Space::BT601_NTSC, Space::SRGB),
        (Space::BT601_PAL, Space::SRGB),
        (Space::BT2020, Space::SRGB),
        (Space::SRGB, Space::BT2020),
        (Space::LINEAR_SRGB, Space::DISPLAY_P3),
        (display, Space::SRGB),
        (Space::SRGB, display),
    ];
    for &layout in ExternalTextureLayout::ALL {
        let options = create_options(layout, ExternalPlanes::UpToThree);
        for frame in [Frame::new(Planes::Rgba { size: SIZE }), Frame::nv12(SIZE), Frame::i420(SIZE)]
        {
            let frames =
                conversions.map(|(source, destination)| Frame { source, destination, ..frame });
            check_frames(&options, generate_video(frame), frames, TEXEL_CENTER);
        }
    }
}

/// Checks each 10-bit gray, and the corners of the RGB cube, from each of `transfers` to linear light.
fn check_whole_signal_range(transfers: &[Transfer]) {
    let destination = ColorSpace { transfer: Transfer::Linear, ..ColorSpace::BT2020 };
    let encoding = YuvEncoding { range: YuvRange::Full, ..YuvEncoding::BT2100 };
    let planes = create_planes(3, [[32, 32]; 2], encoding, SampleAlignment::LowBits);
    let mut grays = generate_video(Frame::new(planes));
    for (index, plane) in grays.planes.iter_mut().enumerate() {
        plane.codes = (0..1024).map(|code| [if index == 0 { code } else { 512 }; 4]).collect();
    }
    let mut corners = generate_video(Frame::new(Planes::Rgba { size: [8, 1] }));
    corners.planes[0].codes =
        (0..8).map(|corner| [0, 1, 2, 0].map(|bit| (corner >> bit & 1) * 255)).collect();
    for video in [grays, corners] {
        let frame = Frame { destination, ..video.frame };
        let frames = transfers
            .iter()
            .map(|&transfer| Frame { source: ColorSpace { transfer, ..destination }, ..frame });
        check_frames(&create_hdr_options(), video, frames, TEXEL_CENTER);
    }
}

#[test]
fn whole_hlg_signal_range_at_each_peak_luminance() {
    // Below about 300 cd/m² the system gamma is less than 1, and black must not become NaN.
    let transfers = [(100, 100), (400, 101), (1000, 203), (2000, 343), (4000, 581)]
        .map(|(peak_luminance, reference_white)| Transfer::Hlg { peak_luminance, reference_white });
    check_whole_signal_range(&transfers);
}

#[test]
fn whole_pq_signal_range() {
    check_whole_signal_range(&[Transfer::Pq { reference_white: 10000 }, Transfer::PQ]);
}

#[test]
fn hdr_signal_passes_through_either_layout() {
    for &layout in ExternalTextureLayout::ALL {
        let frame = Frame { destination: ColorSpace::BT2100_HLG, ..Frame::p010_hlg(SIZE) };
        check_frame(&create_options(layout, ExternalPlanes::OneOrTwo), frame);
    }
}

#[test]
fn fragment_shader_writes_hlg_to_a_float_target() {
    const SOURCE: &str = "
        @group(0) @binding(0) var frame: texture_external;
        @fragment fn load_frame(@builtin(position) position: vec4f) -> @location(0) vec4f {
            return textureLoad(frame, vec2u(position.xy));
        }";
    let frame = Frame { destination: ColorSpace::LINEAR_SRGB, ..Frame::p010_hlg(SIZE) };
    let (options, video) = (create_hdr_options(), generate_video(frame));
    let params = Buffer::new(&ExternalTextureBlock::new(&frame, &options).unwrap().to_bytes());
    let target = Texture::new_2d(TextureFormat::Rgba32Float, SIZE[0], SIZE[1]);
    create_shader(&[SOURCE, FULLSCREEN_VERTEX_SHADER].concat(), &options, &video, &params)
        .draw(&Draw::with_color_target(&target));
    let texels = video.get_displayed_texels().concat();
    let expected =
        texels.iter().flat_map(|texel| video.load_texel(texel.map(|value| value as i32)));
    let expected: Vec<_> = expected.map(|value| value as f32).collect();
    assert!(expected.iter().any(|&value| value > 1.0), "no texel exceeds reference white");
    assert_close(&target.read(0), &expected, TOLERANCE as f32);
}

#[test]
fn reference_matches_the_published_signal_levels() {
    // BT.2408 puts reference white, 203 cd/m², at 75% of HLG and at 58% of PQ.
    assert!((apply_hlg_eotf([0.75; 3], 1000.0)[0] - 203.0).abs() < 0.5);
    assert!((apply_pq_eotf(0.5807) - 203.0).abs() < 0.5);
    assert!((apply_hlg_eotf([1.0; 3], 1000.0)[0] - 1000.0).abs() < 1e-3);
    assert_eq!([0.0, 1.0].map(apply_pq_eotf), [0.0, 10000.0]);
}
