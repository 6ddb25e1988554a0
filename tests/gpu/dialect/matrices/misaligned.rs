//! Loads and stores whose offset or stride has less alignment than Vulkan's instructions require.

use testkit::gpu::Buffer;
use wgslc::reflection::MatrixComponent::{self, F16, F32, I8, I32, U8, U32};
use wgslc::reflection::MatrixRole;

use super::{Majorness, Spelling, Syntax};

const ARRAY_BYTES: u32 = 4096;

/// The memory that a matrix is accessed in.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Container {
    Storage,
    Workgroup,
    /// A view that starts 8 bytes into its buffer.
    View,
    /// An array of arrays of 32 elements.
    Rows,
}

/// Returns the declarations of `source` and `destination`, and the body of the kernel.
fn format_kernel(
    syntax: Syntax,
    role: MatrixRole,
    (element, element_size): (&str, u32),
    container: Container,
) -> (String, String) {
    let count = ARRAY_BYTES / element_size;
    let array = format!("array<{element}, {count}>");
    let buffer = match container {
        Container::Storage | Container::Workgroup => array.clone(),
        Container::View => "buffer".to_owned(),
        Container::Rows => format!("array<array<{element}, 32>, {}>", count / 32),
    };
    let declarations = format!(
        "@group(0) @binding(0) var<storage> source: {buffer};
         @group(0) @binding(1) var<storage, read_write> destination: {buffer};
         @group(0) @binding(2) var<uniform> access: vec4u;
         var<workgroup> tiles: array<{array}, 2>;"
    );
    let [source, destination] =
        [(0, "source"), (1, "destination")].map(|(index, name)| match container {
            Container::Storage => name.to_owned(),
            Container::Workgroup => format!("tiles[{index}]"),
            Container::View => format!("*bufferView<array<{element}>>(&{name}, 8)"),
            Container::Rows => format!("{name}[0]"),
        });
    // The majorness changes, so a mistake in the coordinates of a component does not cancel.
    let majorness =
        if syntax.majorness == Majorness::Row { Majorness::Column } else { Majorness::Row };
    let load = syntax.format_load(role, &source, "access.x", "access.y");
    let copy =
        Syntax { majorness, ..syntax }.format_store(&load, &destination, "access.z", "access.w");
    let each = format!("for (var i = index; i < {count}; i += WIDTH)");
    let body = match container {
        Container::Workgroup => format!(
            "{each} {{ tiles[0][i] = source[i]; tiles[1][i] = destination[i]; }}
             workgroupBarrier(); {copy}; workgroupBarrier();
             {each} {{ destination[i] = tiles[1][i]; }}"
        ),
        Container::Storage | Container::View | Container::Rows => copy + ";",
    };
    (declarations, body)
}

/// Transposes a matrix between two arrays of `element`, and compares every byte of the destination.
fn check_transposition(
    syntax: Syntax,
    role: MatrixRole,
    element: (&str, u32),
    container: Container,
) {
    let (component, rows, columns) = syntax.get_shape(role);
    let (major, minor) =
        if syntax.majorness == Majorness::Row { (rows, columns) } else { (columns, rows) };
    let (size, element_size) = (component.size(), element.1);
    let [load_stride, store_stride] =
        [minor, major].map(|count| (count * size).div_ceil(element_size));
    // Bit 6 of each byte is clear and bit 5 is set, so any float among them is finite and normal.
    let generate_bytes = |seed| -> Vec<u8> {
        let bits = crate::generate_random_bits(seed).take(ARRAY_BYTES as usize);
        bits.map(|bits| (bits >> 8) as u8 & !0x40 | 0x20).collect()
    };
    let (input, canaries) = (generate_bytes(1), generate_bytes(2));
    let base = if container == Container::View { 8 } else { 0 };
    let (declarations, body) = format_kernel(syntax, role, element, container);
    syntax.create_builds(&declarations, &body).without_naga().run(|shader| {
        let (source, destination) = (Buffer::new(&input), Buffer::new(&canaries));
        let parameters = Buffer::zeroed::<u32>(4);
        let shader = shader.bind(0, 0, source.as_read_only_storage());
        let shader = shader.bind(0, 1, destination.as_storage());
        let kernel = shader.bind(0, 2, parameters.as_uniform()).create_kernel();
        for [load_offset, load_gap, store_offset, store_gap] in
            [[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [7, 3, 5, 1]]
        {
            let access =
                [load_offset, load_stride + load_gap, store_offset, store_stride + store_gap];
            let mut expected = canaries.clone();
            for byte in 0..major * minor * size {
                let (i, j) = (byte / size / minor, byte / size % minor);
                let from = (access[0] + i * access[1]) * element_size + j * size;
                let to = (access[2] + j * access[3]) * element_size + i * size;
                let [from, to] = [from, to].map(|offset| (base + offset + byte % size) as usize);
                expected[to] = input[from];
            }
            destination.write(&canaries);
            parameters.write(&access);
            kernel.dispatch([1, 1, 1]);
            assert!(
                destination.read::<u8>() == expected,
                "{access:?} in {container:?} of {element:?}, {role}, {syntax:?}"
            );
        }
    });
}

#[test]
fn each_spelling_has_the_specified_result() {
    for syntax in Syntax::list_supported(F16, F32) {
        check_transposition(syntax, MatrixRole::Left, ("f16", 2), Container::Storage);
        check_transposition(syntax, MatrixRole::Result, ("f32", 4), Container::Workgroup);
        if syntax.spelling == Spelling::Wgpu {
            check_transposition(syntax, MatrixRole::Right, ("f16", 2), Container::Rows);
        }
    }
}

#[test]
fn components_are_reinterpreted_from_any_element_type() {
    type Case = ([MatrixComponent; 2], MatrixRole, (&'static str, u32), Container);
    const CASES: [Case; 12] = [
        ([U8, U32], MatrixRole::Left, ("u32", 4), Container::Storage),
        ([I8, I32], MatrixRole::Right, ("i32", 4), Container::Workgroup),
        ([I8, I32], MatrixRole::Left, ("f16", 2), Container::Storage),
        ([U8, U32], MatrixRole::Right, ("f32", 4), Container::Workgroup),
        ([U8, U32], MatrixRole::Left, ("f16", 2), Container::View),
        ([I8, I32], MatrixRole::Result, ("vec2f", 8), Container::Storage),
        ([F16, F32], MatrixRole::Right, ("vec2u", 8), Container::Storage),
        ([F16, F32], MatrixRole::Left, ("f32", 4), Container::Storage),
        ([F16, F32], MatrixRole::Left, ("f16", 2), Container::View),
        ([F16, F32], MatrixRole::Left, ("vec3h", 8), Container::Storage),
        ([F16, F32], MatrixRole::Result, ("vec4h", 8), Container::Workgroup),
        ([F16, F32], MatrixRole::Result, ("f32", 4), Container::View),
    ];
    for (index, ([component, result], role, element, container)) in CASES.into_iter().enumerate() {
        // The first two are Dawn's current spelling, in each majorness.
        if let Some(&syntax) = Syntax::list_supported(component, result).get(index % 2) {
            check_transposition(syntax, role, element, container);
        }
    }
}
