//! Bit sets of scalar types, which are the domains of the type variable `S` in the overload table.

use crate::{Dialect, Scalar, ScalarKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ScalarSet(u16);

/// The set of the scalar types that satisfy a predicate, computed at compile time.
macro_rules! filter_scalars {
    (|$scalar:ident| $predicate:expr) => {{
        let (mut bits, mut remaining) = (0, Scalar::ALL);
        while let &[$scalar, ref rest @ ..] = remaining {
            if $predicate {
                bits |= ScalarSet::from_scalar($scalar).0;
            }
            remaining = rest;
        }
        ScalarSet(bits)
    }};
}

impl ScalarSet {
    pub const BOOL: Self = Self::from_scalar(Scalar::Bool);
    pub const F32: Self = Self::from_scalar(Scalar::F32);
    pub const NUMERIC: Self = filter_scalars!(|scalar| !matches!(scalar.kind(), ScalarKind::Bool));
    pub const ANY: Self = Self(Self::BOOL.0 | Self::NUMERIC.0);
    pub const ABSTRACT: Self = filter_scalars!(|scalar| scalar.is_abstract());
    pub const FLOAT: Self = filter_scalars!(|scalar| scalar.is_float());
    /// The concrete numeric types.
    pub const CONCRETE: Self = Self::NUMERIC.difference(Self::ABSTRACT);
    /// The concrete integer types.
    pub const INTEGER: Self = Self::CONCRETE.difference(Self::FLOAT);
    /// The signed integer and floating-point types.
    pub const SIGNED: Self =
        filter_scalars!(|scalar| scalar.is_signed_integer() || scalar.is_float());
    /// The channel types of textures.
    // WGSL: Sampled Texture Types
    pub const CHANNEL: Self = filter_scalars!(|scalar| matches!(
        scalar,
        Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::U64
    ));
    pub const INTEGER_CHANNEL: Self = Self::CHANNEL.difference(Self::FLOAT);
    pub const INTEGER_32: Self =
        filter_scalars!(|scalar| matches!(scalar, Scalar::I32 | Scalar::U32));
    pub const ATOMIC_INTEGER: Self =
        Self::INTEGER.difference(filter_scalars!(|scalar| scalar.bit_width() < 32));
    pub const ATOMIC: Self = Self(Self::ATOMIC_INTEGER.0 | Self::F32.0);
    /// The domain of the functions that GLSL.std.450 defines only for 16 and 32 bits.
    pub const FLOAT_EXCEPT_F64: Self = Self::FLOAT.difference(Self::from_scalar(Scalar::F64));
    const NON_STANDARD: Self =
        filter_scalars!(|scalar| !matches!(scalar.dialect(), Dialect::Webgpu));

    /// The members that exist in `dialect`.
    #[inline]
    pub const fn restrict_to(self, dialect: Dialect) -> Self {
        if dialect.includes(Dialect::Wgpu) { self } else { self.difference(Self::NON_STANDARD) }
    }

    const fn from_scalar(scalar: Scalar) -> Self {
        Self(1 << scalar as u16)
    }

    /// The types that `source` converts to automatically, including itself.
    #[inline]
    pub const fn from_conversion_targets(source: Scalar) -> Self {
        const TARGETS: [ScalarSet; Scalar::ALL.len()] = {
            let (mut sets, mut index) = ([ScalarSet(0); Scalar::ALL.len()], 0);
            while index < sets.len() {
                sets[index] = filter_scalars!(|target| Scalar::ALL[index].converts_to(target));
                index += 1;
            }
            sets
        };
        TARGETS[source as usize]
    }

    #[inline]
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The intersection, or `None` if it is empty.
    #[inline]
    pub fn intersect(self, other: Self) -> Option<Self> {
        (self.0 & other.0 != 0).then_some(Self(self.0 & other.0))
    }

    /// The members in increasing conversion rank: `abstract-int`, which is a candidate only for an
    /// argument of that type, and then the others in the order of the scalar table.
    // WGSL: Conversion Rank
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Scalar> {
        const ABSTRACT_INT: u16 = ScalarSet::from_scalar(Scalar::AbstractInt).0;
        let mut remaining = self.0;
        std::iter::from_fn(move || {
            let preferred = if remaining & ABSTRACT_INT != 0 { ABSTRACT_INT } else { remaining };
            let index = preferred.trailing_zeros();
            let scalar = *Scalar::ALL.get(index as usize)?;
            remaining &= !(1 << index);
            Some(scalar)
        })
    }
}
