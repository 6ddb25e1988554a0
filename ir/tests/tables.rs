//! Consistency of the scalar and builtin tables with what is derived from them.

use wgslc_ir::{
    Access, Builtin, BuiltinCategory, Dialect, Dimension, Scalar, ScalarValue, TexelFormat,
    Texture, TextureClass, Type, TypeId, Types,
};

#[test]
fn numeric_type_ids_round_trip() {
    let types = Types::default();
    for &scalar in Scalar::ALL {
        assert_eq!(types.get(TypeId::from_scalar(scalar)), Type::Scalar(scalar));
        for rows in 2..=4 {
            let vector = types.get(TypeId::vector(scalar, rows));
            assert_eq!(vector, Type::Vector { scalar, component_count: rows });
            for columns in (2..=4).filter(|_| scalar.is_float()) {
                let matrix = types.get(TypeId::matrix(scalar, columns, rows));
                assert_eq!(matrix, Type::Matrix { scalar, columns, rows });
            }
        }
    }
}

#[test]
fn scalar_values_match_the_width_and_range_of_their_type() {
    for &scalar in Scalar::ALL.iter().filter(|&&scalar| scalar != Scalar::Bool) {
        let all_ones = ScalarValue::from_bits(scalar, u64::MAX);
        assert_eq!(all_ones.scalar(), scalar);
        assert_eq!(all_ones.to_bits().count_ones(), scalar.bit_width(), "{scalar}");

        let [min, max] = [f64::MIN, f64::MAX].map(|value| ScalarValue::from_f64(scalar, value));
        let saturated = min.as_i128().zip(max.as_i128()).map(|(min, max)| min..=max);
        assert_eq!(saturated, scalar.integer_range(), "{scalar}");

        if let Some(format) = scalar.float_format() {
            let infinity = ScalarValue::from_f64(scalar, f64::INFINITY);
            let max_finite = ScalarValue::from_bits(scalar, infinity.to_bits() - 1);
            assert_eq!(max_finite.as_float(), Some(format.max_finite), "{scalar}");
        }
    }
}

#[test]
fn signedness_conversion_changes_only_concrete_integers() {
    assert_eq!([Scalar::I32, Scalar::U32].map(Scalar::to_signed), [Scalar::I32; 2]);
    assert_eq!([Scalar::I32, Scalar::U32].map(Scalar::to_unsigned), [Scalar::U32; 2]);
    for scalar in [Scalar::Bool, Scalar::AbstractInt, Scalar::F32] {
        assert_eq!([scalar.to_signed(), scalar.to_unsigned()], [scalar; 2]);
    }
}

#[test]
fn builtin_categories_match_their_parameters() {
    use BuiltinCategory::*;
    for &builtin in Builtin::ALL {
        let category = builtin.category();
        assert!(!builtin.is_const() || category == Value, "{builtin}");
        for overload in builtin.overloads() {
            let has_parameter = |prefix| {
                overload.parameters.iter().any(|parameter| parameter.spelling.starts_with(prefix))
            };
            let expects_pointer = match category {
                Atomic | WorkgroupUniformLoad | ArrayLength | BufferView | BufferLength => true,
                Value | Derivative | Texture | Barrier | Subgroup | Quad | TextureAtomic
                | DebugPrintf => false,
                // Only the hint form of `reorderThread` has no query, hit object or payload.
                Ray => overload.parameters[0].name != "hint",
            };
            assert_eq!(has_parameter("ptr<"), expects_pointer, "{builtin}");
            assert_eq!(
                has_parameter("texture_"),
                matches!(category, Texture | TextureAtomic),
                "{builtin}"
            );
        }
    }
}

#[test]
fn texture_atomics_require_a_single_channel_integer_format() {
    let mut types = Types::default();
    let mut has_overload = |builtin: Builtin, format: TexelFormat| {
        let class = TextureClass::Storage(format, Access::Atomic);
        let texture = types.intern(Type::Texture(Texture { dimension: Dimension::D1, class }));
        let arguments = [texture, TypeId::U32, TypeId::from_scalar(format.scalar())];
        builtin.resolve_overload(&types, &arguments, false, Dialect::Wgpu).is_some()
    };
    for (builtin, expected) in [
        (Builtin::TextureAtomicAdd, &["r32uint", "r32sint"][..]),
        (Builtin::TextureAtomicMax, &["r32uint", "r32sint", "r64uint"]),
    ] {
        let formats = TexelFormat::ALL.iter().filter(|&&format| has_overload(builtin, format));
        assert_eq!(formats.map(|format| format.name()).collect::<Vec<_>>(), expected);
    }
}
