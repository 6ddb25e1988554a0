//! The parameter block of an external texture: its layout, and the errors for invalid frames.

use regex_lite::Regex;
use wgslc::external_texture::{
    ColorSpace, Crop, ExternalTextureBlock, Frame, FrameError, Planes, Transfer, TransferMode,
    TransferParams, YuvEncoding, YuvRange,
};
use wgslc::{
    Binding, ExternalPlanes, ExternalTextureLayout, ExternalTextureOptions, ExternalTextureParams,
    Options,
};

/// The offset, name and SPIR-V type of each member of a structure that the compiler emits.
fn get_emitted_members(
    layout: ExternalTextureLayout,
    structure: &str,
) -> Vec<(usize, String, String)> {
    let source = "@group(0) @binding(0) var t: texture_external;";
    let mut options = Options::default();
    options.external_textures.layout = layout;
    let words = wgslc::compile(source, &options).unwrap().words;
    let listing = testkit::spirv::disassemble(&words).unwrap();
    let find_captures = |pattern: String| -> Vec<String> {
        Regex::new(&pattern)
            .unwrap()
            .captures_iter(&listing)
            .map(|captures| captures[1].to_owned())
            .collect()
    };
    let offsets = find_captures(format!(r"OpMemberDecorate %{structure} \d+ Offset (\d+)"));
    let names = find_captures(format!(r#"OpMemberName %{structure} \d+ "(\w+)""#));
    let types = find_captures(format!(r"%{structure} = OpTypeStruct %(.*)")).remove(0);
    let members = offsets.iter().zip(names).zip(types.split(" %"));
    members.map(|((offset, name), ty)| (offset.parse().unwrap(), name, ty.to_owned())).collect()
}

const BLOCK_NAME: &str = "ExternalTextureParams_std140";

#[test]
fn each_field_is_at_the_offset_that_the_compiler_emits() {
    let create_transfer_params = |n: f32| {
        let [g, a, b, c, d, e, f] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(|value| n + value);
        TransferParams { g, a, b, c, d, e, f }
    };
    /// Creates a matrix of consecutive numbers, starting at `first`.
    fn create_matrix<const R: usize, const C: usize>(first: usize) -> [[f32; R]; C] {
        std::array::from_fn(|column| std::array::from_fn(|row| (first + column * R + row) as f32))
    }
    let params = ExternalTextureParams {
        num_planes: 2,
        yuv_to_rgb_only: true,
        yuv_to_rgb: create_matrix(100),
        decode: create_transfer_params(200.0),
        encode: create_transfer_params(300.0),
        gamut: create_matrix(400),
        sample_transform: create_matrix(500),
        load_transform: create_matrix(600),
        plane0_rect: create_matrix(700),
        plane1_rect: create_matrix(800),
        last_texel: [900, 901],
        plane1_factor: [1000.0, 1001.0],
    };
    for &layout in ExternalTextureLayout::ALL {
        let mut block = ExternalTextureBlock::from_params(params, layout);
        block.decode_mode = TransferMode::Pq;
        block.ootf = [1100.0, 1101.0, 1102.0, 1103.0];
        let expected = serialize_at_emitted_offsets(&block);
        assert_eq!(block.to_bytes(), expected, "{layout:?}");
        assert_eq!(expected.len(), layout.size() as usize);
        if layout == ExternalTextureLayout::Bytes272 {
            assert_eq!(params.to_bytes()[..], expected);
        }
    }
}

fn serialize_at_emitted_offsets(block: &ExternalTextureBlock) -> Vec<u8> {
    let ExternalTextureBlock { layout, params, .. } = *block;
    let to_words = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    let encode_transfer_params = |structure: &str, mode: u32, transfer: TransferParams| {
        let mut words = vec![0; 8];
        for (offset, name, _) in get_emitted_members(layout, structure) {
            words[offset / 4] = match &*name {
                "A" => transfer.a.to_bits(),
                "B" => transfer.b.to_bits(),
                "C" => transfer.c.to_bits(),
                "D" => transfer.d.to_bits(),
                "E" => transfer.e.to_bits(),
                "F" => transfer.f.to_bits(),
                "G" => transfer.g.to_bits(),
                "mode" => mode,
                "padding" => 0,
                other => panic!("unknown member {other}"),
            };
        }
        words
    };

    let mut expected = Vec::new();
    for (offset, name, ty) in get_emitted_members(layout, BLOCK_NAME) {
        let (name, column) =
            name.split_once("_col").map_or((&*name, 0), |(name, n)| (name, n.parse().unwrap()));
        let words = match name {
            "numPlanes" => vec![params.num_planes],
            "doYuvToRgbConversionOnly" => vec![1],
            "yuvToRgbConversionMatrix" => to_words(params.yuv_to_rgb.as_flattened()),
            "gammaDecodeParams" | "srcTransferFunction" => {
                encode_transfer_params(&ty, 2, params.decode)
            }
            "gammaEncodeParams" | "dstTransferFunction" => {
                encode_transfer_params(&ty, 0, params.encode)
            }
            "gamutConversionMatrix" => to_words(&params.gamut[column]),
            "sampleTransform" => to_words(&params.sample_transform[column]),
            "loadTransform" => to_words(&params.load_transform[column]),
            "samplePlane0RectMin" => to_words(&params.plane0_rect[0]),
            "samplePlane0RectMax" => to_words(&params.plane0_rect[1]),
            "samplePlane1RectMin" => to_words(&params.plane1_rect[0]),
            "samplePlane1RectMax" => to_words(&params.plane1_rect[1]),
            "ootfParam" => to_words(&block.ootf),
            "visibleSize" | "apparentSize" => params.last_texel.to_vec(),
            "plane1CoordFactor" => to_words(&params.plane1_factor),
            other => panic!("unknown member {other}"),
        };
        expected.resize(offset, 0);
        expected.extend(words.into_iter().flat_map(u32::to_ne_bytes));
    }
    expected
}

#[test]
fn the_manual_lists_the_members_that_the_compiler_emits() {
    let row = Regex::new(r"(?m)^\| (\d+) \| `(\w+)` \| `(\w+)` \|").unwrap();
    let manual = include_str!("../../docs/external-textures.md");
    // Each layout's table replaces the rows of the preceding tables that have the same offsets.
    let mut documented = std::collections::BTreeMap::new();
    for &layout in ExternalTextureLayout::ALL {
        let (_, rest) = manual.split_once(&format!("## The {}-byte block", layout.size())).unwrap();
        for captures in row.captures_iter(rest.split("\n## ").next().unwrap()) {
            let ty = match &captures[3] {
                "u32" => "uint",
                "vec2u" => "v2uint",
                "vec2f" => "v2float",
                "vec3f" => "v3float",
                "vec4f" => "v4float",
                "mat3x4f" => "mat3v4float",
                structure => structure,
            };
            let offset: usize = captures[1].parse().unwrap();
            documented.insert(offset, (offset, captures[2].to_owned(), ty.to_owned()));
        }
        let members: Vec<_> = documented.values().cloned().collect();
        assert_eq!(members, get_emitted_members(layout, BLOCK_NAME));
    }
}

#[test]
fn invalid_frame_is_an_error() {
    let cropped = |origin, size| Frame { crop: Some(Crop { origin, size }), ..Frame::nv12([8, 6]) };
    let yuv = |chroma_size, bits| {
        let encoding = YuvEncoding { bits, ..YuvEncoding::BT709 };
        Frame::new(Planes::Yuv { luma_size: [8, 6], chroma_size, encoding })
    };
    for (frame, message) in [
        (Frame::new(Planes::Rgba { size: [0, 6] }), "a 0x6 plane has no texels"),
        (yuv([4, 0], 8), "a 4x0 plane has no texels"),
        (yuv([4, 7], 8), "the 4x7 chroma plane is larger than the 8x6 luma plane"),
        (yuv([4, 3], 7), "a YUV sample must have from 8 to 16 bits, not 7"),
        (yuv([4, 3], 32), "a YUV sample must have from 8 to 16 bits, not 32"),
        (cropped([1, 1], [3, 0]), "a 3x0 crop has no texels"),
        (cropped([1, 0], [8, 6]), "the 8x6 crop at (1, 0) reaches outside the 8x6 frame"),
        (
            cropped([0, u32::MAX], [2, 2]),
            "the 2x2 crop at (0, 4294967295) reaches outside the 8x6 frame",
        ),
    ] {
        let error: FrameError = ExternalTextureParams::new(&frame).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
    assert_eq!(ExternalTextureParams::new(&cropped([7, 5], [1, 1])).unwrap().dimensions(), [1, 1]);
}

#[test]
fn frame_that_the_options_cannot_express_is_an_error_that_names_the_option() {
    let default = ExternalTextureOptions::default();
    let hdr = ExternalTextureOptions { layout: ExternalTextureLayout::Bytes288, ..default.clone() };
    let skipping = ExternalTextureOptions { skip_color_conversion: true, ..hdr.clone() };
    let hlg = Frame::p010_hlg([8, 6]);
    let with_transfer = |transfer| Frame { source: ColorSpace { transfer, ..hlg.source }, ..hlg };
    let needs_layout =
        "decoding HLG or PQ requires the option `external_textures.layout` to be `Bytes288`";
    let out_of_range = "`peak_luminance` and `reference_white` must be from 1 to 10000 cd/m², not";
    for (frame, options, message) in [
        (hlg, &default, needs_layout),
        (with_transfer(Transfer::PQ), &default, needs_layout),
        (
            Frame::i420([8, 6]),
            &default,
            "the frame requires `Three`, but the option `external_textures.planes` is `OneOrTwo`",
        ),
        (
            Frame::nv12([8, 6]),
            &skipping,
            "`source` differs from `destination`, but the option \
             `external_textures.skip_color_conversion` is set",
        ),
        (
            Frame { destination: ColorSpace::BT2100_PQ, ..hlg },
            &hdr,
            "no layout can encode HLG or PQ, so an HDR `destination` must equal `source`",
        ),
        (with_transfer(Transfer::Pq { reference_white: 0 }), &hdr, &format!("{out_of_range} 0")),
        (
            with_transfer(Transfer::Hlg { peak_luminance: 10001, reference_white: 203 }),
            &hdr,
            &format!("{out_of_range} 10001"),
        ),
    ] {
        let error = ExternalTextureBlock::new(&frame, options).unwrap_err();
        assert_eq!(error.to_string(), message);
        if *options == default {
            assert_eq!(ExternalTextureParams::new(&frame), Err(error));
        }
    }
}

#[test]
fn each_planes_option_accepts_only_the_frames_that_its_code_reads() {
    use ExternalPlanes::*;
    let size = [8, 6];
    for (frame, expected) in [
        (Frame::new(Planes::Rgba { size }), &[OneOrTwo, UpToThree, One][..]),
        (Frame::nv12(size), &[OneOrTwo, UpToThree, Two]),
        (Frame::i420(size), &[UpToThree, Three]),
        (Frame::new(Planes::YcbcrSampler { size, encoding: None }), &[YcbcrSampler]),
    ] {
        let accepted = ExternalPlanes::ALL.iter().copied().filter(|&planes| {
            let options = ExternalTextureOptions { planes, ..Default::default() };
            ExternalTextureBlock::new(&frame, &options).is_ok()
        });
        assert_eq!(accepted.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn planes_of_one_binding_override_the_default() {
    let [overridden, other] = [0, 1].map(|binding| Binding { group: 0, binding });
    let mut options = ExternalTextureOptions::default();
    options.planes_by_binding.insert(overridden, ExternalPlanes::Three);
    let build = |frame, declared| ExternalTextureBlock::for_binding(&frame, &options, declared);
    assert_eq!(build(Frame::i420([8, 6]), overridden).unwrap().params.num_planes, 3);
    assert_eq!(build(Frame::nv12([8, 6]), other).unwrap().params.num_planes, 2);
    assert_eq!(
        build(Frame::nv12([8, 6]), overridden).unwrap_err().to_string(),
        "the frame requires `Two`, but the option `external_textures.planes_by_binding` is `Three`"
    );
}

#[test]
fn matrix_of_a_ycbcr_sampler_takes_vulkans_channel_order_and_normalization() {
    let options =
        ExternalTextureOptions { planes: ExternalPlanes::YcbcrSampler, ..Default::default() };
    let full_range = YuvEncoding { range: YuvRange::Full, ..YuvEncoding::BT709 };
    // Each YUV color is pure red, as the codes of V, Y and U.
    for (encoding, texel) in [
        (None, [1.0, 0.0, 0.0]),
        (Some(full_range), [255.5, 54.213, 98.784].map(|code| code / 255.0)),
        (Some(YuvEncoding::BT2100), [960.0, 294.125, 386.891].map(|code| code / 1023.0)),
    ] {
        let frame = Frame::new(Planes::YcbcrSampler { size: [8, 6], encoding });
        let matrix = ExternalTextureBlock::new(&frame, &options).unwrap().params.yuv_to_rgb;
        for (weights, expected) in matrix.into_iter().zip([1.0, 0.0, 0.0]) {
            let actual: f32 =
                weights[3] + (0..3).map(|index| weights[index] * texel[index]).sum::<f32>();
            assert!((actual - expected).abs() < 1e-4, "{actual} is not {expected}: {encoding:?}");
        }
    }
}
