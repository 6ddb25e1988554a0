//! Buffer sizes and immediates, which each draw or dispatch must satisfy.

use super::*;
use wgslc::validation::{ImmediateSlots, RenderState, Requirements, Shader};

fn collect_requirements(
    validator: Validator,
    source: &str,
    layout: &PipelineLayout,
) -> Requirements {
    let reflection = reflect(source);
    let shaders: Vec<_> =
        reflection.entry_points.iter().map(|entry| Shader::new(&reflection, entry)).collect();
    validator.validate_render_pipeline(&shaders, layout, &RenderState::default()).unwrap()
}

#[test]
fn defers_the_largest_size_of_each_buffer_without_a_minimum() {
    let source = "
        @group(0) @binding(0) var<uniform> checked: vec4f;
        @group(0) @binding(1) var<uniform> small: f32;
        @group(0) @binding(1) var<uniform> large: mat4x4f;
        @group(0) @binding(2) var<uniform> unused: f32;
        @group(0) @binding(3) var<uniform> last: vec2f;
        @vertex fn vs() -> @builtin(position) vec4f { return checked * small * last.x; }
        @fragment fn fs() { _ = large; }";
    let layout = create_layout(&[16, 0, 0, 0].map(|n| create_buffer_type(BufferType::Uniform, n)));
    let requirements = collect_requirements(Validator::default(), source, &layout);
    let sizes = requirements.buffers.iter().map(|buffer| (buffer.binding.binding, buffer.min_size));
    assert_eq!(sizes.collect::<Vec<_>>(), [(1, 64), (3, 8)]);
    assert!(!requirements.is_empty());
    requirements.check_buffer_sizes(|_| Some(64)).unwrap();
    assert_error(
        requirements.check_buffer_sizes(|_| Some(60)),
        "`large` at group 0, binding 1 needs 64 bytes, but the bound buffer range has 60",
    );
    let skip_first = |binding: Binding| (binding.binding == 3).then_some(4);
    assert_error(requirements.check_buffer_sizes(skip_first), "`last`");

    let layout = create_layout(&[create_buffer_type(BufferType::Uniform, 64); 4]);
    assert!(collect_requirements(Validator::default(), source, &layout).is_empty());
}

#[test]
fn requires_every_slot_that_is_not_padding() {
    let cases = [
        ("a: u32", "0..4"),
        ("a: f16", "0..4"),
        ("a: vec3h, b: vec3f", "0..8, 16..28"),
        ("a: mat2x3f, b: f32", "0..12, 16..28, 32..36"),
        ("@size(12) a: u32, b: Inner, c: Inner", "0..4, 16..20, 24..36, 40..48"),
        ("@size(252) a: u32, b: u32", "0..4, 252..256"),
        ("@size(4000) a: u32, b: u32", "0..4"),
    ];
    for (members, expected) in cases {
        let source = format!(
            "enable f16; struct Inner {{ x: f32, y: vec2f }} struct Data {{ {members} }}
             var<immediate> data: Data;
             @vertex fn main() -> @builtin(position) vec4f {{ _ = data.a; return vec4f(); }}"
        );
        let layout = PipelineLayout::new([], 4096);
        let requirements = collect_requirements(Validator::default(), &source, &layout);
        assert_eq!(requirements.immediates.to_string(), expected, "{members}");
    }
}

#[test]
fn reports_the_unset_immediates_of_all_stages() {
    let source = "
        struct Padded { @size(16) a: f32, b: f32 } var<immediate> padded: Padded;
        var<immediate> pair: vec2f;
        @vertex fn vs() -> @builtin(position) vec4f { return pair.xyxy; }
        @fragment fn fs() { _ = padded.b; }";
    let check = |validator, set_slots| {
        collect_requirements(validator, source, &PipelineLayout::new([], 20))
            .check_immediates(set_slots)
    };
    let all_slots = ImmediateSlots::from_range(0, 8) | ImmediateSlots::from_range(16, 4);
    check(Validator::default(), all_slots).unwrap();
    assert_accepted_by([false, false, true], "bytes 4..8, 16..20 of the immediate", |validator| {
        check(validator, ImmediateSlots::from_range(0, 4))
    });
}

#[test]
fn slots_cover_any_byte_range() {
    let cases = [
        (0, 0, ""),
        (6, 0, ""),
        (3, 2, "0..8"),
        (0, 256, "0..256"),
        (248, u32::MAX, "248..256"),
        (256, 4, ""),
        (u32::MAX, u32::MAX, ""),
    ];
    for (offset, size, expected) in cases {
        assert_eq!(ImmediateSlots::from_range(offset, size).to_string(), expected);
    }
}
