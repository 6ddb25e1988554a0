//! `i64`, `u64`, `i16` and `u16`, against a model in `i128`.

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Buffer, bytemuck};

use super::{Builds, declare_buffers, dispatch_once};

const FEATURES: Features = Features::SHADER_INT64.union(Features::SHADER_I16);

#[derive(Clone, Copy)]
struct IntegerType {
    name: &'static str,
    bit_count: u32,
    is_signed: bool,
}

const TYPES: [IntegerType; 4] = [
    IntegerType { name: "i64", bit_count: 64, is_signed: true },
    IntegerType { name: "u64", bit_count: 64, is_signed: false },
    IntegerType { name: "i16", bit_count: 16, is_signed: true },
    IntegerType { name: "u16", bit_count: 16, is_signed: false },
];

impl IntegerType {
    fn min(self) -> i128 {
        if self.is_signed { -1 << (self.bit_count - 1) } else { 0 }
    }

    fn max(self) -> i128 {
        self.min() + (1 << self.bit_count) - 1
    }

    fn wrap(self, value: i128) -> i128 {
        self.to_bits(value.wrapping_sub(self.min())) + self.min()
    }

    fn to_bits(self, value: i128) -> i128 {
        value & ((1 << self.bit_count) - 1)
    }

    fn count_leading_zeros(self, value: i128) -> i128 {
        (self.to_bits(value).leading_zeros() - (128 - self.bit_count)).into()
    }

    fn count_trailing_zeros(self, value: i128) -> i128 {
        value.trailing_zeros().min(self.bit_count).into()
    }

    fn list_edge_values(self) -> [i128; 12] {
        let width = self.bit_count.into();
        let half = 1 << (self.bit_count / 2);
        [
            0,
            1,
            -1,
            3,
            -7,
            width - 1,
            width,
            width + 5,
            half,
            0x1234_5678_9abc_def0,
            self.min(),
            self.max(),
        ]
        .map(|value| self.wrap(value))
    }

    fn encode_values(self, values: impl IntoIterator<Item = i128>) -> Vec<u8> {
        let size = self.bit_count as usize / 8;
        values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect()
    }
}

/// An expression of `a` and `b`, which have the type `T`, and its value. `U` is `u32` with the same
/// number of components.
type Operation = (&'static str, fn(IntegerType, i128, i128) -> i128);

/// Evaluates each operation on each pair of edge values, as scalars and as vectors.
fn check_operations(operations: &[Operation], configure: fn(Builds) -> Builds) {
    for (ty, component_count) in TYPES.into_iter().flat_map(|ty| [(ty, 1), (ty, 4)]) {
        let values = ty.list_edge_values();
        let pairs: Vec<_> = values.iter().flat_map(|&a| values.map(|b| [a, b])).collect();
        let [shader_type, unsigned_type] = [ty.name, "u32"].map(|scalar| match component_count {
            1 => scalar.to_owned(),
            _ => format!("vec{component_count}<{scalar}>"),
        });
        let count = pairs.len() / component_count;
        let stores = operations
            .iter()
            .enumerate()
            .map(|(index, (expression, _))| format!("out[{index} * {count} + i] = {expression};"));
        let source = format!(
            "enable wgpu_int16; alias T = {shader_type}; alias U = {unsigned_type}; {}
             @compute @workgroup_size({count}) fn main(@builtin(local_invocation_index) i: u32) {{
                 let a = input[i]; let b = input[{count} + i]; {}
             }}",
            declare_buffers("T", "T"),
            stores.collect::<String>(),
        );
        let input = ty.encode_values(
            [0, 1].iter().flat_map(|&side| pairs.iter().map(move |pair| pair[side])),
        );
        let size = ty.bit_count as usize / 8;
        configure(Builds::new(source, FEATURES)).run(|shader| {
            let output: Vec<u8> =
                dispatch_once(shader, &input, operations.len() * pairs.len() * size);
            let cases = operations
                .iter()
                .flat_map(|operation| pairs.iter().map(move |pair| (operation, pair)));
            for (((expression, model), &[a, b]), actual) in cases.zip(output.chunks(size)) {
                let expected = ty.encode_values([model(ty, a, b)]);
                assert_eq!(actual, expected, "{shader_type}: {expression} with a = {a}, b = {b}");
            }
        });
    }
}

#[test]
fn arithmetic_wraps() {
    let operations: &[Operation] = &[
        ("a + b", |_, a, b| a + b),
        ("a - b", |_, a, b| a - b),
        ("a * b", |_, a, b| a.wrapping_mul(b)),
        ("(a & b) ^ (a | ~b)", |_, a, b| (a & b) ^ (a | !b)),
        ("min(a, b)", |_, a, b| a.min(b)),
        ("max(a, b)", |_, a, b| a.max(b)),
        ("abs(a)", |_, a, _| a.abs()),
        ("clamp(a, b, T(100))", |_, a, b| a.max(b).min(100)),
        ("select(a, b + T(1), a < b)", |_, a, b| if a < b { b + 1 } else { a }),
        ("T(a >= b)", |_, a, b| (a >= b).into()),
    ];
    check_operations(operations, |builds| builds);
}

#[test]
fn division_by_zero_and_overflow_have_defined_results() {
    let operations: &[Operation] = &[
        ("a / b", |_, a, b| a.checked_div(b).unwrap_or(a)),
        ("a % b", |_, a, b| a.checked_rem(b).unwrap_or(0)),
        ("a / T(7)", |_, a, _| a / 7),
        ("a % T(8)", |_, a, _| a % 8),
    ];
    check_operations(operations, |builds| builds);
}

#[test]
fn shift_counts_are_taken_modulo_the_width() {
    let operations: &[Operation] = &[
        ("a << U(b)", |ty, a, b| a << b.rem_euclid(ty.bit_count.into())),
        ("a >> U(b)", |ty, a, b| a >> b.rem_euclid(ty.bit_count.into())),
        ("a >> U(15)", |_, a, _| a >> 15),
    ];
    check_operations(operations, Builds::without_naga);
}

/// Vulkan has these instructions only for 32 bits, and naga uses them for every width.
#[test]
fn bit_builtins_use_the_width_of_their_type() {
    let operations: &[Operation] = &[
        ("countOneBits(a)", |ty, a, _| ty.to_bits(a).count_ones().into()),
        ("reverseBits(a)", |ty, a, _| a.reverse_bits() >> (128 - ty.bit_count)),
        ("countLeadingZeros(a)", |ty, a, _| ty.count_leading_zeros(a)),
        ("countTrailingZeros(a)", |ty, a, _| ty.count_trailing_zeros(a)),
        ("firstLeadingBit(a)", |ty, a, _| {
            i128::from(ty.bit_count) - 1 - ty.count_leading_zeros(if a < 0 { !a } else { a })
        }),
        ("firstTrailingBit(a)", |ty, a, _| if a == 0 { -1 } else { ty.count_trailing_zeros(a) }),
        ("extractBits(a, 3 + i / 999, 9)", |ty, a, _| {
            IntegerType { bit_count: 9, ..ty }.wrap(a >> 3)
        }),
        ("extractBits(a, 11, 200 + i)", |_, a, _| a >> 11),
        ("extractBits(a, 200 + i, 4)", |_, _, _| 0),
        ("insertBits(a, b, 3 + i / 999, 9)", |_, a, b| a & !(0x1ff << 3) | (b & 0x1ff) << 3),
        ("insertBits(a, b, 11, 200 + i)", |_, a, b| a & 0x7ff | b << 11),
        ("insertBits(a, b, 0, 200 + i)", |_, _, b| b),
    ];
    check_operations(operations, Builds::without_naga);
}

/// naga extends by the sign of the result.
#[test]
fn conversions_extend_by_the_sign_of_the_source() {
    check_operations(&[("T(U(a))", |_, a, _| (a as u32).into())], Builds::without_naga);
    let source = format!(
        "enable wgpu_int16; {}
         @compute @workgroup_size(1) fn main() {{
             let x = input[0];
             let results = array(
                 i64(i16(x)), i64(u16(x)), i64(i32(x)), i64(u32(x)), i64(u64(i16(x))),
                 i64(u32(i16(x))), i64(i32(u16(x))), i64(bool(x << 32u)), i64(f32(u64(x)) > 0));
             for (var i = 0; i < 9; i++) {{ out[i] = results[i]; }}
         }}",
        declare_buffers("i64", "i64")
    );
    let x = 0x8123_4567_89ab_cdef_u64 as i64;
    let (short, word) = (x as i16, x as i32);
    let expected = [
        short.into(),
        (short as u16).into(),
        word.into(),
        (word as u32).into(),
        short.into(),
        (short as u32).into(),
        (short as u16).into(),
        1,
        1i64,
    ];
    Builds::new(source, FEATURES).without_naga().assert_output(&[x], &expected);
}

#[test]
fn floats_convert_with_saturation() {
    let floats = [-1e30f32, -40000.0, -2.75, 0.5, 300.9, 70000.0, 5e9, 1e30];
    for ty in TYPES {
        let source = format!(
            "enable wgpu_int16; {}
             @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{
                 out[i] = {}(input[i]);
             }}",
            declare_buffers(ty.name, "f32"),
            ty.name,
        );
        // WGSL: Floating Point Conversion. The limit is a value of both types.
        let limit = ty.max() as f32;
        let max = if limit as i128 > ty.max() { limit.next_down() } else { limit } as i128;
        let expected = ty.encode_values(floats.map(|float| (float as i128).clamp(ty.min(), max)));
        Builds::new(source, FEATURES).assert_output(&floats, &expected);
    }
}

#[test]
fn literals_constants_and_overrides_keep_all_their_bits() {
    let source = format!(
        "enable wgpu_int16;
         const LARGE = 0x123456789ABCDEFlu * 16lu + 15lu;
         override scale: i16 = i16(3);
         {}
         @compute @workgroup_size(1) fn main() {{
             out[0] = LARGE;
             out[1] = 18446744073709551615lu - input[0];
             out[2] = u64(-9223372036854775807li - 1li);
             out[3] = u64(i64(scale) * -5000000000li);
             out[4] = u64(dot(vec2(1li << 40u, 3li), vec2(i64(input[0]), -1li)));
         }}",
        declare_buffers("u64", "u64")
    );
    let expected =
        [0x1234_5678_9abc_deff, u64::MAX - 2, 1 << 63, -15_000_000_000i64 as u64, (2 << 40) - 3];
    Builds::new(source, FEATURES).without_naga().assert_output(&[2u64], &expected);
}

#[test]
fn wide_indices_are_clamped_before_they_are_narrowed() {
    let source = format!(
        "enable wgpu_int16; {}
         @compute @workgroup_size(1) fn main() {{
             var table = array(10u, 11u, 12u, 13u);
             out[0] = table[input[0]];
             out[1] = table[u16(input[0])];
             out[2] = u32(input[input[0]]);
         }}",
        declare_buffers("u32", "u64")
    );
    let input = [(1u64 << 32) + 1, 21, 22];
    Builds::new(source, FEATURES).without_naga().assert_output(&input, &[13u32, 11, 22]);
}

#[test]
fn structures_have_the_same_layout_in_every_address_space() {
    let source = "enable wgpu_int16;
        struct Mixed { a: u16, b: vec3<i16>, c: u64, d: vec3<i64>, e: i16 }
        @group(0) @binding(0) var<storage, read_write> out: array<i64>;
        @group(0) @binding(1) var<storage> stored: Mixed;
        @group(0) @binding(2) var<uniform> constant: Mixed;
        var<immediate> pushed: Mixed;
        var<workgroup> cached: array<Mixed, 2>;
        @compute @workgroup_size(1) fn main() {
            cached[0] = stored;
            for (var i = 0; i < 5; i++) {
                let m = array(stored, constant, pushed, cached[0], cached[1])[i];
                let members = array(i64(m.a), i64(m.b.z), i64(m.c), m.d.z, i64(m.e));
                for (var j = 0; j < 5; j++) { out[5 * i + j] = members[j]; }
            }
        }";
    let bytes: Vec<u8> = (0..96u8).map(|index| index.wrapping_mul(37) ^ 0x80).collect();
    let read_short = |offset: usize| bytemuck::pod_read_unaligned::<i16>(&bytes[offset..][..2]);
    let read_long = |offset: usize| bytemuck::pod_read_unaligned::<i64>(&bytes[offset..][..8]);
    let members: [i64; 5] = [
        (read_short(0) as u16).into(),
        read_short(12).into(),
        read_long(16),
        read_long(48),
        read_short(56).into(),
    ];
    let expected = [members, members, members, members, [0; 5]];
    Builds::new(source, FEATURES | Features::IMMEDIATES).without_naga().run(|shader| {
        let shader =
            shader.bind(0, 2, Buffer::new(&bytes).as_uniform()).with_immediates(&bytes[..64]);
        assert_eq!(dispatch_once::<u8, [i64; 5]>(shader, &bytes, 5), expected);
    });
}
