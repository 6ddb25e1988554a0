//! The uniform block of an external texture's parameters, in each layout.
//!
//! WGSL's layout rules give the offsets, which `docs/external-textures.md` lists.

use super::{VEC2F, VEC2U, VEC4F};
use crate::ExternalTextureLayout;
use wgslc_ir::{Member, Module, Scalar, Span, TypeId};

/// A member of the block. The discriminant is its index in every layout that has it.
#[derive(Clone, Copy)]
pub(super) enum Param {
    PlaneCount,
    ConversionOnly,
    YuvToRgb,
    Decode,
    Encode,
    Gamut,
    SampleTransform,
    LoadTransform,
    Plane0Min,
    Plane0Max,
    Plane1Min,
    Plane1Max,
    MaxCoordinates,
    Plane1Scale,
    Ootf,
}

/// The properties that differ between layouts.
pub(super) struct BlockLayout {
    /// Whether the block has [`Param::Ootf`], and a mode in each transfer function.
    pub has_hdr: bool,
    /// The names of [`Param::Decode`], [`Param::Encode`] and [`Param::MaxCoordinates`].
    renamed_members: [&'static str; 3],
    transfer_type_name: &'static str,
    transfer_members: [&'static str; 8],
}

/// The `f32` members of a transfer function. Its other member is a `u32`.
pub(super) const COEFFICIENTS: [&str; 7] = ["G", "A", "B", "C", "D", "E", "F"];
pub(super) const MODE: &str = "mode";

impl BlockLayout {
    pub fn new(layout: ExternalTextureLayout) -> Self {
        match layout {
            ExternalTextureLayout::Bytes272 => Self {
                has_hdr: false,
                renamed_members: ["gammaDecodeParams", "gammaEncodeParams", "visibleSize"],
                transfer_type_name: "GammaTransferParams",
                transfer_members: ["G", "A", "B", "C", "D", "E", "F", "padding"],
            },
            ExternalTextureLayout::Bytes288 => Self {
                has_hdr: true,
                renamed_members: ["srcTransferFunction", "dstTransferFunction", "apparentSize"],
                transfer_type_name: "TransferFunctionParams",
                transfer_members: [MODE, "A", "B", "C", "D", "E", "F", "G"],
            },
        }
    }

    /// Returns the index of the transfer function's member `name`.
    pub fn get_transfer_index(&self, name: &str) -> u32 {
        let index = self.transfer_members.iter().position(|&member| member == name);
        index.expect("the layout has this member") as u32
    }
}

pub fn add_params_block_type(module: &mut Module, layout: ExternalTextureLayout) -> TypeId {
    let layout = BlockLayout::new(layout);
    let transfer_members = (layout.transfer_members.into_iter())
        .map(|name| (name, if COEFFICIENTS.contains(&name) { TypeId::F32 } else { TypeId::U32 }));
    let transfer_ty = add_struct_type(module, layout.transfer_type_name, transfer_members);
    let [decode, encode, max_coordinates] = layout.renamed_members;
    let get_matrix_type = |columns, rows| TypeId::matrix(Scalar::F32, columns, rows);
    let common = [
        (Param::PlaneCount, "numPlanes", TypeId::U32),
        (Param::ConversionOnly, "doYuvToRgbConversionOnly", TypeId::U32),
        (Param::YuvToRgb, "yuvToRgbConversionMatrix", get_matrix_type(3, 4)),
        (Param::Decode, decode, transfer_ty),
        (Param::Encode, encode, transfer_ty),
        (Param::Gamut, "gamutConversionMatrix", get_matrix_type(3, 3)),
        (Param::SampleTransform, "sampleTransform", get_matrix_type(3, 2)),
        (Param::LoadTransform, "loadTransform", get_matrix_type(3, 2)),
        (Param::Plane0Min, "samplePlane0RectMin", VEC2F),
        (Param::Plane0Max, "samplePlane0RectMax", VEC2F),
        (Param::Plane1Min, "samplePlane1RectMin", VEC2F),
        (Param::Plane1Max, "samplePlane1RectMax", VEC2F),
        (Param::MaxCoordinates, max_coordinates, VEC2U),
        (Param::Plane1Scale, "plane1CoordFactor", VEC2F),
    ];
    let ootf = layout.has_hdr.then_some((Param::Ootf, "ootfParam", VEC4F));
    let members = common.into_iter().chain(ootf).enumerate().map(|(index, (param, name, ty))| {
        debug_assert_eq!(index, param as usize);
        (name, ty)
    });
    let params_ty = add_struct_type(module, "ExternalTextureParams", members);
    add_struct_type(module, "ExternalTextureBlock", [("inner", params_ty)].into_iter())
}

fn add_struct_type(
    module: &mut Module,
    name: &str,
    members: impl Iterator<Item = (&'static str, TypeId)>,
) -> TypeId {
    let members: Vec<Member> =
        members.map(|(name, ty)| module.types.create_member(module.names.add(name), ty)).collect();
    module.types.add_struct(module.names.add(name), Span::NONE, members)
}
