//! Constant evaluation and overload resolution of the 64-bit and 16-bit scalar types.

use wgslc_ir::eval::{EvalError, evaluate, evaluate_binary, reinterpret_constant};
use wgslc_ir::{
    BinaryOp, Builtin, Constants, Dialect, Op, Scalar, ScalarValue, TypeId, Types,
    resolve_bitcast_source,
};

fn evaluate_scalar(
    op: Op,
    result: Scalar,
    operands: &[ScalarValue],
) -> Result<ScalarValue, EvalError> {
    let mut constants = Constants::default();
    let operands: Vec<_> = operands.iter().map(|&value| constants.intern_scalar(value)).collect();
    let id =
        evaluate(&Types::default(), &mut constants, op, TypeId::from_scalar(result), &operands)?;
    Ok(constants.scalar_value(id).unwrap())
}

/// Compares the evaluator with Rust's operations on the boundary values of `$ty`.
macro_rules! test_integer_type {
    ($name:ident, $variant:ident, $ty:ty) => {
        #[test]
        fn $name() {
            use ScalarValue::{Bool, U32, $variant as Integer};
            let values: [$ty; 8] = [0, 1, 7, !0, !1, <$ty>::MIN, <$ty>::MAX, <$ty>::MAX / 2 + 1];
            let call = |builtin, operands: &[_]| {
                evaluate_scalar(Op::Builtin(builtin), Scalar::$variant, operands).unwrap()
            };
            for x in values {
                for y in values {
                    let apply = |op| evaluate_binary(op, Integer(x), Integer(y)).ok();
                    assert_eq!(apply(BinaryOp::Add), Some(Integer(x.wrapping_add(y))));
                    assert_eq!(apply(BinaryOp::Subtract), Some(Integer(x.wrapping_sub(y))));
                    assert_eq!(apply(BinaryOp::Multiply), Some(Integer(x.wrapping_mul(y))));
                    assert_eq!(apply(BinaryOp::Divide), x.checked_div(y).map(Integer));
                    assert_eq!(apply(BinaryOp::Remainder), x.checked_rem(y).map(Integer));
                    assert_eq!(apply(BinaryOp::Less), Some(Bool(x < y)));
                    assert_eq!(call(Builtin::Max, &[Integer(x), Integer(y)]), Integer(x.max(y)));
                }
                for count in 0..=<$ty>::BITS {
                    let apply = |op| evaluate_binary(op, Integer(x), U32(count)).ok();
                    let lossless = x.checked_shl(count).filter(|shifted| shifted >> count == x);
                    assert_eq!(apply(BinaryOp::ShiftLeft), lossless.map(Integer));
                    assert_eq!(apply(BinaryOp::ShiftRight), x.checked_shr(count).map(Integer));
                }
                assert_eq!(call(Builtin::Abs, &[Integer(x)]), Integer(x.abs_diff(0) as $ty));
                assert_eq!(call(Builtin::ReverseBits, &[Integer(x)]), Integer(x.reverse_bits()));
                assert_eq!(
                    call(Builtin::CountLeadingZeros, &[Integer(x)]),
                    Integer(x.leading_zeros() as $ty)
                );
                assert_eq!(
                    call(Builtin::ExtractBits, &[Integer(x), U32(4), U32(<$ty>::BITS - 4)]),
                    Integer(x >> 4)
                );
                let convert = |target| evaluate_scalar(Op::Convert, target, &[Integer(x)]).unwrap();
                assert_eq!(convert(Scalar::I64), ScalarValue::I64(x as i64));
                assert_eq!(convert(Scalar::U16), ScalarValue::U16(x as u16));
                assert_eq!(convert(Scalar::F64), ScalarValue::F64(x as f64));
            }
        }
    };
}

test_integer_type!(i64_evaluates_like_rust, I64, i64);
test_integer_type!(u64_evaluates_like_rust, U64, u64);
test_integer_type!(i16_evaluates_like_rust, I16, i16);
test_integer_type!(u16_evaluates_like_rust, U16, u16);

#[test]
fn conversions_round_once_and_saturate_to_a_representable_value() {
    use ScalarValue::{F32, F64, I16, I64, U64};
    for (source, expected) in [
        // Rounding to `f64` first would make this a tie, which rounds down.
        (U64((1 << 60) + (1 << 36) + 1), F32(((1u64 << 60) + (1 << 37)) as f32)),
        (F32(1e30), U64(u64::MAX << 40)),
        (F64(1e30), I64(i64::MAX >> 10 << 10)),
        (F64(-1e30), I64(i64::MIN)),
        (F32(-1.0), U64(0)),
        (F32(1e9), I16(i16::MAX)),
    ] {
        assert_eq!(evaluate_scalar(Op::Convert, expected.scalar(), &[source]), Ok(expected));
    }
}

#[test]
fn a_reinterpreted_nan_compares_unordered() {
    let mut constants = Constants::default();
    let bits = constants.intern_scalar(ScalarValue::U32(f32::NAN.to_bits()));
    let nan = reinterpret_constant(&mut constants, TypeId::F32, bits).unwrap();
    let nan = constants.scalar_value(nan).unwrap();
    for (op, expected) in
        [(BinaryOp::Equal, false), (BinaryOp::LessEqual, false), (BinaryOp::NotEqual, true)]
    {
        assert_eq!(evaluate_binary(op, nan, nan), Ok(ScalarValue::Bool(expected)));
    }
    assert!(evaluate_binary(BinaryOp::Add, nan, nan).is_err());
}

#[test]
fn f64_has_no_transcendental_overloads() {
    let arguments = [TypeId::from_scalar(Scalar::F64)];
    let has_overload = |builtin: Builtin| {
        builtin.resolve_overload(&Types::default(), &arguments, false, Dialect::Wgpu).is_some()
    };
    assert_eq!(
        [Builtin::Sqrt, Builtin::Sin, Builtin::Exp2].map(has_overload),
        [true, false, false]
    );
}

#[test]
fn an_abstract_bitcast_argument_stays_standard_for_a_standard_target() {
    let [f64_type, u64_type] = [Scalar::F64, Scalar::U64].map(TypeId::from_scalar);
    let pair = TypeId::vector(Scalar::U32, 2);
    assert_eq!(resolve_bitcast_source(TypeId::ABSTRACT_FLOAT, pair), None);
    assert_eq!(resolve_bitcast_source(f64_type, pair), Some(f64_type));
    assert_eq!(resolve_bitcast_source(TypeId::ABSTRACT_FLOAT, u64_type), Some(f64_type));
    assert_eq!(resolve_bitcast_source(TypeId::ABSTRACT_INT, u64_type), Some(u64_type));
}
