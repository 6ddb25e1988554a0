//! Names, types and constants, on both sides of the sizes at which their storage changes.

use wgslc_ir::{ArraySize, Constants, Names, Scalar, ScalarValue, Span, TypeId, Types};

#[test]
fn names_of_any_length_are_read_from_the_source_or_from_the_added_text() {
    let source = "abcdefghij".repeat(100);
    let mut names = Names::from_source(&source);
    for length in [0, 1, 254, 255, 256, 997] {
        let expected = &source[3..3 + length];
        let declared = names.add_span(Span { start: 3, end: 3 + length as u32 });
        for name in [declared, names.add(expected)] {
            let suffixed = names.add_with_suffix(name, "_in");
            assert_eq!(&names[name], expected);
            assert_eq!(&names.clone()[suffixed], format!("{expected}_in"));
        }
        assert!(names.max_length() >= length + 3);
    }
}

#[test]
fn names_are_added_past_the_largest_packed_offset() {
    let mut names = Names::from_source(&" ".repeat((1 << 24) - 2));
    let texts = ["a", "b", "c", "d"];
    assert_eq!(texts.map(|text| names.add(text)).map(|name| &names[name]), texts);
}

#[test]
fn equal_types_have_one_id_in_a_module_and_its_clone() {
    let intern_arrays = |types: &mut Types| -> Vec<_> {
        (1..100).map(|count| types.intern_array(TypeId::F32, ArraySize::Fixed(count))).collect()
    };
    let mut types = Types::default();
    let ids = intern_arrays(&mut types);
    assert!(ids.is_sorted_by(|left, right| left < right));
    assert_eq!(intern_arrays(&mut types.clone_with_extra_capacity(0)), ids);
}

#[test]
fn equal_constants_have_one_id_after_the_table_grows() {
    let vector = TypeId::vector(Scalar::I32, 2);
    let intern_vectors = |constants: &mut Constants| -> Vec<_> {
        let intern_vector = |value: i32| {
            let elements = [value, -value].map(|x| constants.intern_scalar(ScalarValue::I32(x)));
            constants.intern_composite(vector, &elements)
        };
        (0..1000).map(intern_vector).collect()
    };
    let mut constants = Constants::default();
    let ids = intern_vectors(&mut constants);
    assert_eq!(intern_vectors(&mut constants.clone_with_extra_capacity(0)), ids);
    assert_eq!(constants.intern_zero(vector), ids[0]);
    for (value, &id) in (0..).zip(&ids) {
        assert!(constants.components(id).eq([value, -value].map(ScalarValue::I32)));
    }
}
