//! `bufferView`, `bufferArrayView` and `bufferLength`. `generated` tests the layout of the viewed
//! types.

use testkit::gpu::{Buffer, Shader, assert_compute_output};

/// Declarations of a 64-byte `memory`, each with the type of a pointer to a `T` in it.
const BUFFER_DECLARATIONS: [(&str, &str); 5] = [
    ("@group(0) @binding(2) var<storage> memory: buffer;", "ptr<storage, T>"),
    ("@group(0) @binding(2) var<storage> memory: buffer<64>;", "ptr<storage, T>"),
    (
        "@group(0) @binding(2) var<storage, read_write> memory: buffer;",
        "ptr<storage, T, read_write>",
    ),
    ("@group(0) @binding(2) var<uniform> memory: buffer<64>;", "ptr<uniform, T>"),
    ("var<workgroup> memory: buffer<64>;", "ptr<workgroup, T>"),
];

/// Evaluates `u32` expressions with each of [`BUFFER_DECLARATIONS`], where word `i` of `memory` is
/// `100 + i` and `n(x)` is `x` as a runtime value. In `declarations`, `ptr<_, T>` is a pointer into
/// `memory`.
fn evaluate_expressions(
    declarations: &str,
    expressions: &[&str],
    mut check_results: impl FnMut(&str, Vec<u32>),
) {
    for (variable, pointer) in BUFFER_DECLARATIONS {
        let (space, access) = pointer.split_once('T').unwrap();
        let mut segments = declarations.split("ptr<_, ");
        let first = segments.next().unwrap().to_owned();
        let declarations = segments.fold(first, |text, segment| {
            text + space + &segment.replacen(">)", &format!("{access})"), 1)
        });
        let fill = match pointer.contains("workgroup") {
            true => "for (var i = 0u; i < 16; i++) { *bufferView<u32>(&memory, 4 * i) = 100 + i; }",
            false => "",
        };
        let (count, list) = (expressions.len(), expressions.join(",\n"));
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<u32, {count}>;
            @group(0) @binding(1) var<uniform> zero: u32;
            {variable}
            fn n(x: u32) -> u32 {{ return x + zero; }}
            {declarations}
            @compute @workgroup_size(1) fn main() {{ {fill} out = array({list}); }}"
        );
        let (out, memory) =
            (Buffer::zeroed::<u32>(count), Buffer::new(&Vec::from_iter(100..116u32)));
        let memory = match pointer {
            _ if pointer.contains("uniform") => memory.as_uniform(),
            _ if pointer.contains("read_write") => memory.as_storage(),
            _ => memory.as_read_only_storage(),
        };
        Shader::new(&source)
            .bind(0, 0, out.as_storage())
            .bind(0, 1, Buffer::new(&[0u32]).as_uniform())
            .bind(0, 2, memory)
            .dispatch([1, 1, 1]);
        check_results(variable, out.read());
    }
}

#[track_caller]
fn assert_results(declarations: &str, cases: &[(&str, u32)]) {
    let expressions: Vec<&str> = cases.iter().map(|case| case.0).collect();
    evaluate_expressions(declarations, &expressions, |variable, results| {
        for (actual, (expression, expected)) in results.iter().zip(cases) {
            assert_eq!(actual, expected, "`{expression}` with `{variable}`");
        }
    });
}

#[test]
fn offsets_and_sizes_are_rounded_down() {
    assert_results(
        "struct Listed { count: u32, items: array<vec2u> }",
        &[
            ("bufferLength(&memory)", 64),
            ("*bufferView<u32>(&memory, 60)", 115),
            ("*bufferView<u32>(&memory, i32(n(8)))", 102),
            ("*bufferView<u32>(&memory, n(11))", 102),
            ("bufferView<vec2u>(&memory, n(12)).y", 103),
            ("bufferView<vec3u>(&memory, n(47)).z", 110),
            ("arrayLength(bufferView<array<u32>>(&memory, n(20)))", 11),
            ("arrayLength(bufferView<array<vec3u>>(&memory, 16))", 3),
            ("arrayLength(&bufferView<Listed>(&memory, n(16)).items)", 5),
            ("bufferView<Listed>(&memory, n(16)).items[n(4)].y", 115),
            ("arrayLength(bufferArrayView<array<u32>>(&memory, 8, 12))", 3),
            ("arrayLength(bufferArrayView<array<vec2u>>(&memory, n(15), i32(n(23))))", 2),
            ("bufferArrayView<array<vec2u>>(&memory, n(15), n(23))[1].x", 104),
            ("arrayLength(&bufferArrayView<Listed>(&memory, n(8), n(39)).items)", 3),
            ("bufferArrayView<Listed>(&memory, n(8), n(39)).count", 102),
            // An index is clamped to the view, and not only to the buffer.
            ("bufferArrayView<array<u32>>(&memory, 8, 12)[n(7)]", 104),
        ],
    );
}

#[test]
fn parameter_has_the_minimum_size_along_the_call_chain() {
    assert_results(
        "fn length(p: ptr<_, buffer>) -> u32 { return bufferLength(p); }
        fn count(p: ptr<_, array<u32>>) -> u32 { return arrayLength(p); }
        fn last(p: ptr<_, array<u32>>) -> u32 { return p[count(p) - 1]; }
        fn last_of_all(p: ptr<_, buffer>) -> u32 { return last(bufferView<array<u32>>(p, n(4))); }
        fn second_component(p: ptr<_, vec2u>) -> u32 { return p.y; }",
        &[
            ("length(&memory)", 64),
            ("last_of_all(&memory)", 115),
            ("count(bufferArrayView<array<u32>>(&memory, n(8), n(20)))", 5),
            ("last(bufferArrayView<array<u32>>(&memory, n(8), n(20)))", 106),
            ("second_component(&bufferView<array<vec2u>>(&memory, 8)[n(2)])", 107),
        ],
    );
    assert_compute_output(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32, 5>;
        @group(0) @binding(1) var<storage> memory: buffer<64>;
        fn runtime_length(p: ptr<storage, buffer>) -> u32 { return bufferLength(p); }
        fn small(p: ptr<storage, buffer<16>>) -> u32 { return runtime_length(p); }
        fn middle(p: ptr<storage, buffer<32>>) -> vec2u { return vec2(runtime_length(p), small(p)); }
        fn words(p: ptr<storage, buffer<24>>) -> u32 { return arrayLength(bufferView<array<u32>>(p, 4)); }
        @compute @workgroup_size(1) fn main() {
            out = array(runtime_length(&memory), middle(&memory).x, middle(&memory).y, words(&memory), bufferLength(&memory));
        }",
        // The binding is larger than the variable.
        &[0u32; 32],
        &[64u32, 32, 16, 5, 64],
    );
}

#[test]
fn load_from_invalid_view_stays_in_bounds() {
    let expressions = [
        "*bufferView<u32>(&memory, n(64))",
        "*bufferView<u32>(&memory, n(0xfffffffc))",
        "*bufferView<u32>(&memory, -i32(n(4)))",
        "bufferView<array<vec4u, 3>>(&memory, n(48))[2].w",
        "bufferView<array<u32>>(&memory, n(4096))[n(9)]",
        "bufferArrayView<array<u32>>(&memory, n(8), n(0))[n(1)]",
        "bufferArrayView<array<u32>>(&memory, n(8), n(4000))[n(900)]",
        "bufferArrayView<array<u32>>(&memory, n(0xfffffff0), n(32))[n(5)]",
    ];
    // WGSL also allows zero, but a robust device would then hide an out-of-bounds access.
    evaluate_expressions("", &expressions, |variable, results| {
        assert!(
            results.iter().all(|result| (100..116).contains(result)),
            "{results:?} with `{variable}`"
        );
    });
}

#[test]
fn invalid_view_accesses_no_byte_after_a_sized_buffer() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage, read_write> written: buffer<20>;
        @group(0) @binding(1) var<uniform> read: buffer<20>;
        @compute @workgroup_size(1) fn main() {
            let offset = *bufferView<u32>(&read, 0);
            *bufferView<vec4u>(&written, offset) = *bufferView<vec4u>(&read, offset);
        }";
    for offset in [16, 32, 0xffff_fff0u32] {
        let written = Buffer::new(&[0u32; 12]);
        let read = Buffer::new(&[offset, 1, 1, 1, 1, 9, 9, 9, 9, 9, 9, 9]);
        Shader::new(SOURCE)
            .bind(0, 0, written.as_storage())
            .bind(0, 1, read.as_uniform())
            .dispatch([1, 1, 1]);
        let words = written.read::<u32>();
        assert!(words[5..] == [0; 7] && !words.contains(&9), "{words:?} from offset {offset}");
    }
}

#[test]
fn views_of_one_buffer_alias() {
    assert_compute_output(
        "enable f16;
        @group(0) @binding(0) var<storage, read_write> memory: buffer;
        @compute @workgroup_size(1) fn main() {
            let words = bufferView<array<u32, 4>>(&memory, 0);
            let float = bufferView<f32>(&memory, 0);
            words[0] = 7;
            *float = 1.0;
            words[1] = words[0];
            *bufferView<f16>(&memory, 0) = -2.0;
            words[2] = bitcast<u32>(*float);
            *bufferView<i32>(&memory, 12) -= i32(*bufferView<f16>(&memory, 0));
        }",
        &[0u32; 0],
        &[0x3f80_c000u32, 0x3f80_0000, 0x3f80_c000, 2],
    );
}

#[test]
fn invocations_write_adjacent_f16_values() {
    const SOURCE: &str = "
        enable f16;
        override halves: u32;
        @group(0) @binding(0) var<storage, read_write> out: buffer;
        var<workgroup> memory: buffer<2 * halves>;
        @compute @workgroup_size(halves) fn main(@builtin(local_invocation_index) i: u32) {
            let all = bufferView<array<f16>>(&memory, 0);
            // It starts as zero, and ends as 1024 + i, whose low bits are i.
            all[i] += f16(1024 + i);
            workgroupBarrier();
            *bufferView<f16>(&out, 2 * i) = all[arrayLength(all) - 1 - i];
        }";
    let options = wgslc::Options { overrides: vec![("halves".into(), 63.0)], ..Default::default() };
    let out = Buffer::new(&[0xeeeeu16; 64]);
    Shader::with_options(SOURCE, &options).bind(0, 0, out.as_storage()).dispatch([1, 1, 1]);
    let expected: Vec<u16> = (0..63).rev().map(|i| 0x6400 + i).chain([0xeeee]).collect();
    assert_eq!(out.read::<u16>(), expected);
}

#[test]
fn element_of_word_backed_value_is_indexed_in_sibling_blocks() {
    let words: Vec<u32> = (100..156).collect();
    for (declaration, tables) in [
        ("var<uniform> tables: Tables", "tables"),
        ("var<storage> data: buffer", "bufferView<Tables>(&data, out[4])"),
    ] {
        let source = format!(
            "alias Tables = array<array<array<u32, 3>, 9>, 2>;
             @group(0) @binding(0) var<storage, read_write> out: array<u32>;
             @group(0) @binding(1) {declaration};
             @compute @workgroup_size(1) fn main() {{
                 let table = {tables}[out[4] + 1];
                 let row = table[2];
                 if out[4] == 1 {{ out[0] = row[out[4]]; }} else {{ out[0] = row[out[4] + 1]; }}
                 for (var n = 0u; n < out[4]; n++) {{ out[1] = table[3][n]; }}
                 out[1] = table[3][out[4] + 2];
                 switch out[4] {{ case 1 {{ out[2] = table[4][out[4]]; }} default {{}} }}
                 out[3] = table[4][out[4]];
             }}"
        );
        let (out, input) = (Buffer::zeroed::<u32>(5), Buffer::new(&words));
        let input =
            if tables == "tables" { input.as_uniform() } else { input.as_read_only_storage() };
        Shader::new(&source).bind(0, 0, out.as_storage()).bind(0, 1, input).dispatch([1, 1, 1]);
        assert_eq!(out.read::<u32>(), [134, 138, 0, 139, 0]);
    }
}
