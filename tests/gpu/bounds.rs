//! An out-of-bounds index is clamped to the last element, and never reaches the canary after it.
//! Driver robustness only covers the end of a buffer, so it cannot make these tests pass.

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Buffer, Shader, get_gpu, run_compute};

/// Values around each type's bounds, negative values, and values that overflow when multiplied by a
/// stride.
const INDICES: [u32; 10] = [1, 2, 3, 4, 5, 1 << 28, 1 << 30, i32::MAX as u32, 1 << 31, u32::MAX];

/// The 32 floats of `TestData` are numbered from 1. These are its members' offsets, in floats.
const LIST_OFFSET: usize = 4;
const GRID_OFFSET: usize = 16;
const VECTOR_OFFSET: usize = 28;

fn create_test_data() -> [f32; 32] {
    std::array::from_fn(|offset| offset as f32 + 1.0)
}

/// Runs `body` for each of [`INDICES`], as `u` and as `i`. `declaration` and `setup` initialize `x`
/// from `input`, and `body` writes `out[n]`, of type `result_type`.
fn run_with_each_index(
    declaration: &str,
    setup: &str,
    result_type: &str,
    body: &str,
) -> Vec<[f32; 32]> {
    // An immediate cannot contain an array.
    let list = if declaration.contains("immediate") { "mat2x4f" } else { "array<vec4f, 2>" };
    let source = format!(
        "struct TestData {{
            before: vec4f,
            list: {list}, after_list: vec4f,
            grid: mat4x2f, after_grid: vec4f,
            vector: vec3f, after_vector: f32,
        }}
        @group(0) @binding(0) var<storage, read_write> out: array<{result_type}>;
        @group(0) @binding(1) var<storage> indices: array<u32>;
        @group(0) @binding(2) var<storage> input: TestData;
        {declaration}
        @compute @workgroup_size(1) fn main(@builtin(workgroup_index) n: u32) {{
            let u = indices[n];
            let i = i32(u);
            {setup}
            {body}
        }}"
    );
    let (out, input) =
        (Buffer::zeroed::<[f32; 32]>(INDICES.len()), Buffer::new(&create_test_data()));
    let mut shader = Shader::new(&source)
        .bind(0, 0, out.as_storage())
        .bind(0, 1, Buffer::new(&INDICES).as_read_only_storage())
        .bind(0, 2, input.as_read_only_storage())
        .bind(0, 3, input.as_uniform());
    if declaration.contains("immediate") {
        shader = shader.with_immediates(&create_test_data());
    }
    shader.dispatch([INDICES.len() as u32, 1, 1]);
    out.read()
}

/// Returns the offsets of `list[index][index]`, `grid[index][index]` and `vector[index]`.
fn get_clamped_offsets(index: u32) -> [usize; 3] {
    let clamp_to = |last: usize| (index as usize).min(last);
    [
        LIST_OFFSET + 4 * clamp_to(1) + clamp_to(3),
        GRID_OFFSET + 2 * clamp_to(3) + clamp_to(1),
        VECTOR_OFFSET + clamp_to(2),
    ]
}

#[test]
fn reads_are_clamped_in_every_address_space_and_in_values() {
    let numbered = "const numbered = TestData(vec4(1, 2, 3, 4),
        array(vec4(5, 6, 7, 8), vec4(9, 10, 11, 12)), vec4(13, 14, 15, 16),
        mat4x2(17, 18, 19, 20, 21, 22, 23, 24), vec4(25, 26, 27, 28), vec3(29, 30, 31), 32);";
    let mut variables = vec![
        ("", "let x = &input;"),
        ("@group(0) @binding(3) var<uniform> x: TestData;", ""),
        ("var<workgroup> x: TestData;", "x = input; workgroupBarrier();"),
        ("var<private> x: TestData;", "if n < 99 { x = input; }"),
        ("", "var x: TestData; if n < 99 { x = input; }"),
        ("", "let x = input;"),
        (numbered, "const x = numbered;"),
    ];
    if get_gpu().check_features(Features::IMMEDIATES) {
        variables.push(("var<immediate> x: TestData;", ""));
    }
    let body = "out[n][0] = vec4(x.list[u][i], x.grid[i][u], x.vector[u], 0);
        out[n][1] = vec4(x.list[i][u], x.grid[u][i], x.vector[i], 0);";
    for (declaration, setup) in variables {
        let results = run_with_each_index(declaration, setup, "array<vec4f, 8>", body);
        for (result, index) in results.iter().zip(INDICES) {
            let expected = get_clamped_offsets(index).map(|offset| create_test_data()[offset]);
            for actual in [&result[..3], &result[4..7]] {
                assert_eq!(actual, expected, "at {index:#x} with `{declaration} {setup}`");
            }
        }
    }
}

#[test]
fn writes_are_clamped_in_every_address_space_and_through_pointers() {
    for (space, declaration, setup) in [
        ("storage, T, read_write", "", "let x = &out[n];"),
        ("workgroup, T", "var<workgroup> variable: TestData;", "let x = &variable;"),
        ("private, T", "var<private> variable: TestData;", "let x = &variable;"),
        ("function, T", "", "var variable: TestData; let x = &variable;"),
    ] {
        let pointer = space.replace('T', "vec2f");
        let declarations =
            format!("{declaration} fn negate(p: ptr<{pointer}>, index: u32) {{ p[index] *= -1; }}");
        let body = "*x = input;
            x.list[i][u] = -x.list[u][i];
            negate(&x.grid[i], u);
            x.vector[i] *= -1;
            out[n] = *x;";
        for (result, index) in
            run_with_each_index(&declarations, setup, "TestData", body).iter().zip(INDICES)
        {
            let mut expected = create_test_data();
            get_clamped_offsets(index).into_iter().for_each(|offset| expected[offset] *= -1.0);
            assert_eq!(*result, expected, "at {index:#x} in `{space}`");
        }
    }
}

#[test]
fn runtime_sized_array_is_clamped_to_its_binding() {
    const SOURCE: &str = "
        struct Tail { canary: u32, counters: array<atomic<u32>, 2>, between: u32, items: array<u32> }
        @group(0) @binding(0) var<storage, read_write> tail: Tail;
        @group(0) @binding(1) var<storage> indices: array<u32>;
        @compute @workgroup_size(1) fn main() {
            for (var n = 0u; n < arrayLength(&indices); n++) {
                tail.items[i32(indices[n])] += 1;
                atomicAdd(&tail.counters[indices[n]], 1);
            }
        }";
    assert_eq!(run_compute::<u32, u32>(SOURCE, &INDICES, 8), [0, 0, 10, 0, 0, 1, 1, 8]);
}
