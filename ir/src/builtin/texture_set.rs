//! Bit sets of texture types, which are the texture parameter types of the overload table.

use super::pattern::strip_prefix;
use crate::{Access, Dimension, Scalar, TexelFormat, Texture, TextureClass};

/// Has one bit for each pair of a [`TextureKind`] and a [`Dimension`].
#[derive(Clone, Copy, Debug)]
pub(super) struct TextureSet(u64);

/// The properties of a [`TextureClass`] that select an overload.
#[derive(Clone, Copy)]
enum TextureKind {
    SampledFloat,
    SampledInteger,
    Multisampled,
    Depth,
    DepthMultisampled,
    External,
    StorageRead,
    StorageWrite,
    StorageReadWrite,
    StorageAtomic,
}

impl TextureSet {
    const fn new(kinds: &[TextureKind], dimension: Dimension) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => {
                let bit = *first as usize * Dimension::ALL.len() + dimension as usize;
                Self(1 << bit).union(Self::new(rest, dimension))
            }
        }
    }

    /// Parses a texture type without its `texture_` prefix.
    pub const fn parse(spelling: &[u8]) -> Self {
        use TextureKind::*;
        match spelling {
            b"external" => return Self::new(&[External], Dimension::D2),
            b"multisampled_2d<S>" => return Self::new(&[Multisampled], Dimension::D2),
            b"depth_multisampled_2d" => return Self::new(&[DepthMultisampled], Dimension::D2),
            _ => {}
        }
        let spelling = match (strip_prefix(spelling, "depth_"), strip_prefix(spelling, "storage_"))
        {
            (Some(rest), _) | (_, Some(rest)) => rest,
            _ => spelling,
        };
        // In reverse order, so that `2d_array` is tried before its prefix `2d`.
        let mut dimensions = Dimension::ALL;
        while let [preceding @ .., dimension] = dimensions {
            if let Some(template_list) = strip_prefix(spelling, dimension.name()) {
                let kinds: &[TextureKind] = match template_list {
                    b"" => &[Depth],
                    b"<f32>" => &[SampledFloat],
                    b"<S>" => &[SampledFloat, SampledInteger],
                    b"<F, R>" => &[StorageRead, StorageReadWrite, StorageAtomic],
                    b"<F, W>" => &[StorageWrite, StorageReadWrite, StorageAtomic],
                    b"<F, AM>" => &[StorageRead, StorageWrite, StorageReadWrite, StorageAtomic],
                    b"<AF, atomic>" => &[StorageAtomic],
                    _ => break,
                };
                return Self::new(kinds, *dimension);
            }
            dimensions = preceding;
        }
        panic!("unknown texture type")
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn contains(self, texture: Texture) -> bool {
        let kind = match texture.class {
            TextureClass::Sampled(scalar) if scalar.is_float() => TextureKind::SampledFloat,
            TextureClass::Sampled(_) => TextureKind::SampledInteger,
            TextureClass::Multisampled(_) => TextureKind::Multisampled,
            TextureClass::Depth => TextureKind::Depth,
            TextureClass::DepthMultisampled => TextureKind::DepthMultisampled,
            TextureClass::External => TextureKind::External,
            TextureClass::Storage(_, Access::Read) => TextureKind::StorageRead,
            TextureClass::Storage(_, Access::Write) => TextureKind::StorageWrite,
            // VUID-StandaloneSpirv-OpImageTexelPointer-04658
            TextureClass::Storage(
                TexelFormat::R32Uint | TexelFormat::R32Sint | TexelFormat::R64Uint,
                Access::Atomic,
            ) => TextureKind::StorageAtomic,
            TextureClass::Storage(_, Access::ReadWrite | Access::Atomic) => {
                TextureKind::StorageReadWrite
            }
        };
        self.0 & Self::new(&[kind], texture.dimension).0 != 0
    }

    /// Whether the set contains `texture` when its sampled type and access mode are ignored.
    pub fn contains_similar(self, texture: Texture) -> bool {
        let class = match texture.class {
            TextureClass::Sampled(_) => TextureClass::Sampled(Scalar::F32),
            TextureClass::Storage(format, _) => TextureClass::Storage(format, Access::Atomic),
            other => other,
        };
        self.contains(Texture { class, ..texture })
    }
}
