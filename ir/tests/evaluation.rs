//! Properties of the constant evaluator and the overload table that `const_assert` cannot test.

use half::f16;
use wgslc_ir::eval::{EvalError, evaluate, materialize, round_to_f16};
use wgslc_ir::{
    ArraySize, Builtin, Constants, Dialect, Names, Op, Scalar, ScalarValue, TypeId, Types,
};

#[test]
fn rounding_to_f16_is_correct_at_every_tie() {
    for bits in 0..f16::MAX.to_bits() {
        let (below, above) = (f16::from_bits(bits), f16::from_bits(bits + 1));
        let tie = f64::midpoint(below.into(), above.into());
        assert_eq!(round_to_f16(tie.next_down()), below);
        assert_eq!(round_to_f16(tie), if bits % 2 == 0 { below } else { above });
        assert_eq!(round_to_f16(-tie.next_up()), -above);
    }
    assert_eq!(round_to_f16(f64::MAX), f16::INFINITY);
}

#[test]
fn shared_elements_are_converted_once() {
    let (mut types, mut constants) = (Types::default(), Constants::default());
    let mut value = constants.intern_scalar(ScalarValue::AbstractInt(7));
    for _ in 0..200 {
        let ty = types.intern_array(constants.type_of(value), ArraySize::Fixed(2));
        value = constants.intern_composite(ty, &[value, value]);
    }
    let concrete = types.concretize(&mut Names::default(), constants.type_of(value));
    let converted = materialize(&types, &mut constants, value, concrete).unwrap();
    let leaf = (0..200).fold(converted, |array, _| constants.extract_element(&types, array, 1));
    assert_eq!(constants.scalar_value(leaf), Some(ScalarValue::I32(7)));
}

#[test]
fn zero_values_stay_compact() {
    let (mut types, mut constants) = (Types::default(), Constants::default());
    let [from, to] = [TypeId::ABSTRACT_INT, TypeId::F32]
        .map(|ty| types.intern_array(ty, ArraySize::Fixed(1 << 28)));
    let zero = constants.intern_zero(from);
    assert_eq!(materialize(&types, &mut constants, zero, to), Ok(constants.intern_zero(to)));
}

#[test]
fn runtime_operations_are_not_constant() {
    let (types, mut constants) = (Types::default(), Constants::default());
    let one = constants.intern_scalar(ScalarValue::F32(1.0));
    for op in [Op::Load, Op::Builtin(Builtin::Dpdx), Op::Builtin(Builtin::SubgroupMax)] {
        let result = evaluate(&types, &mut constants, op, TypeId::F32, &[one]);
        assert_eq!(result, Err(EvalError::NotConstant));
    }
}

#[test]
fn a_runtime_argument_makes_the_others_concrete() {
    let arguments = [TypeId::ABSTRACT_INT, TypeId::ABSTRACT_FLOAT, TypeId::BOOL];
    for (all_const, scalar) in [(true, Scalar::AbstractFloat), (false, Scalar::F32)] {
        let resolved = Builtin::Select
            .resolve_overload(&Types::default(), &arguments, all_const, Dialect::Webgpu)
            .unwrap();
        assert_eq!(resolved.parameter_type(0, arguments[0]), TypeId::from_scalar(scalar));
    }
}

#[test]
fn max_arguments_equals_the_maximum_parameter_count() {
    let overloads = Builtin::ALL.iter().flat_map(|builtin| builtin.overloads());
    let max_count = overloads.map(|overload| overload.parameters.len()).max();
    assert_eq!(max_count, Some(Builtin::MAX_ARGUMENTS));
}
