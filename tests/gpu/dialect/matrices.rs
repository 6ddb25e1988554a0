//! Cooperative matrices in each dialect's spelling: tiled multiplication, and bounds checks.

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Buffer, get_gpu};
use wgslc::reflection::MatrixComponent::{self, F16, F32, I8, I32, U8, U32};
use wgslc::reflection::{MatrixConfiguration, MatrixRole};
use wgslc::validation::MatrixSupport;
use wgslc::{Dialect, SpirvVersion};

use super::Builds;

mod misaligned;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spelling {
    /// The majorness is a template argument.
    Dawn,
    /// The majorness is a `bool` argument.
    DawnLegacy,
    Wgpu,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Majorness {
    Row,
    Column,
}

/// Generates the source of one kernel.
#[derive(Clone, Copy, Debug)]
struct Syntax {
    spelling: Spelling,
    majorness: Majorness,
    configuration: MatrixConfiguration,
}

impl Syntax {
    /// Returns each majorness of each spelling that can express a configuration of the device with
    /// these component types.
    fn list_supported(component: MatrixComponent, result: MatrixComponent) -> Vec<Self> {
        let configuration = query_support().configurations.into_iter().find(|configuration| {
            (configuration.component, configuration.result_component) == (component, result)
        });
        let test_name = format!("a matrix multiplication of {component} to {result}");
        get_gpu().check_support(&test_name, configuration.is_some());
        let Some(configuration @ MatrixConfiguration { m, n, k, .. }) = configuration else {
            return Vec::new();
        };
        let mut spellings = vec![Spelling::Dawn];
        // Only Dawn's current overloads count the offset and the stride in packed words.
        if component.size() > 1 {
            spellings.push(Spelling::DawnLegacy);
            let is_square = matches!([m, n, k], [8, 8, 8] | [16, 16, 16]);
            if get_gpu().check_support(&format!("{test_name} with square tiles"), is_square) {
                spellings.push(Spelling::Wgpu);
            }
        }
        let combine = |spelling| {
            [Majorness::Row, Majorness::Column].map(|majorness| Self {
                spelling,
                majorness,
                configuration,
            })
        };
        spellings.into_iter().flat_map(combine).collect()
    }

    /// Returns the component type, the row count and the column count.
    fn get_shape(self, role: MatrixRole) -> (MatrixComponent, u32, u32) {
        let MatrixConfiguration { component, result_component, m, n, k, .. } = self.configuration;
        match role {
            MatrixRole::Left => (component, m, k),
            MatrixRole::Right => (component, k, n),
            _ => (result_component, m, n),
        }
    }

    fn format_type(self, role: MatrixRole) -> String {
        let (component, rows, columns) = self.get_shape(role);
        match (self.spelling, role) {
            (Spelling::Wgpu, MatrixRole::Left) => format!("coop_mat{rows}x{rows}<{component}, A>"),
            (Spelling::Wgpu, MatrixRole::Right) => format!("coop_mat{rows}x{rows}<{component}, B>"),
            (Spelling::Wgpu, _) => format!("coop_mat{rows}x{rows}<{component}, C>"),
            _ => format!("subgroup_matrix_{role}<{component}, {columns}, {rows}>"),
        }
    }

    /// Returns Dawn's enumerant, Dawn's `bool` argument, and the suffix of wgpu's function.
    fn get_majorness_tokens(self) -> (&'static str, bool, &'static str) {
        match self.majorness {
            Majorness::Row => ("row_major", false, "T"),
            Majorness::Column => ("col_major", true, ""),
        }
    }

    fn format_load(self, role: MatrixRole, array: &str, offset: &str, stride: &str) -> String {
        let (ty, (enumerant, flag, suffix)) = (self.format_type(role), self.get_majorness_tokens());
        match self.spelling {
            Spelling::Dawn => {
                format!("subgroupMatrixLoad<{ty}, {enumerant}>(&{array}, {offset}, {stride})")
            }
            Spelling::DawnLegacy => {
                format!("subgroupMatrixLoad<{ty}>(&{array}, {offset}, {flag}, {stride})")
            }
            Spelling::Wgpu => format!("coopLoad{suffix}<{ty}>(&{array}[{offset}], {stride})"),
        }
    }

    fn format_store(self, value: &str, array: &str, offset: &str, stride: &str) -> String {
        let (enumerant, flag, suffix) = self.get_majorness_tokens();
        match self.spelling {
            Spelling::Dawn => {
                format!("subgroupMatrixStore<{enumerant}>(&{array}, {offset}, {value}, {stride})")
            }
            Spelling::DawnLegacy => {
                format!("subgroupMatrixStore(&{array}, {offset}, {value}, {flag}, {stride})")
            }
            Spelling::Wgpu => format!("coopStore{suffix}({value}, &{array}[{offset}], {stride})"),
        }
    }

    /// `body` has the parameter `index` and the constant `WIDTH` of a one-dimensional workgroup.
    fn create_builds(self, declarations: &str, body: &str) -> Builds {
        let (dialect, extension) = match self.spelling {
            Spelling::Dawn | Spelling::DawnLegacy => {
                (Dialect::Dawn, "chromium_experimental_subgroup_matrix")
            }
            Spelling::Wgpu => (Dialect::Wgpu, "wgpu_cooperative_matrix"),
        };
        let source = format!(
            "enable f16; enable {extension};
             const WIDTH = {}u;
             {declarations}
             @compute @workgroup_size(WIDTH) fn main(@builtin(local_invocation_index) index: u32) {{
                 {body}
             }}",
            query_support().max_subgroup_size
        );
        println!("{self:?}");
        let features = Features::EXPERIMENTAL_COOPERATIVE_MATRIX | Features::SHADER_F16;
        let builds = Builds::new(source, features).with_options(|options| {
            options.dialect = dialect;
            // VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10770
            options.version = SpirvVersion::V1_6;
        });
        if dialect == Dialect::Wgpu { builds } else { builds.without_naga() }
    }
}

fn query_support() -> MatrixSupport {
    wgslc::wgpu::query_matrix_support(&get_gpu().device)
}

/// Encodes integers that `component` represents exactly.
fn encode_values(component: MatrixComponent, values: &[i32]) -> Vec<u8> {
    let encode_value = |&value: &i32| {
        let float = (value as f32).to_bits();
        let bits = match component {
            F32 => float,
            F16 if value == 0 => 0,
            F16 => float >> 31 << 15 | ((float & 0x7fff_ffff) - (112 << 23)) >> 13,
            _ => value as u32,
        };
        bits.to_le_bytes().into_iter().take(component.size() as usize)
    };
    values.iter().flat_map(encode_value).collect()
}

/// An operand or the result of a tiled multiplication.
struct TiledMatrix {
    syntax: Syntax,
    role: MatrixRole,
    component: MatrixComponent,
    row_count: u32,
    column_count: u32,
    /// In the order of `syntax.majorness`.
    values: Vec<i32>,
}

impl TiledMatrix {
    fn generate(syntax: Syntax, role: MatrixRole, tile_counts: [u32; 2]) -> Self {
        let (component, tile_rows, tile_columns) = syntax.get_shape(role);
        let (row_count, column_count) = (tile_rows * tile_counts[0], tile_columns * tile_counts[1]);
        // Every partial sum is exact in `f16`, and the integers use the sign bit of a byte.
        let convert_bits = |bits: u32| match component {
            U8 | U32 => (bits % 256) as i32,
            I8 | I32 => (bits % 256) as i32 - 128,
            _ => (bits % 7) as i32 - 3,
        };
        let values = crate::generate_random_bits(role as u32).map(convert_bits);
        let values = values.take((row_count * column_count) as usize).collect();
        Self { syntax, role, component, row_count, column_count, values }
    }

    /// The distances between adjacent rows and between adjacent columns, in components.
    fn get_steps(&self) -> [u32; 2] {
        match self.syntax.majorness {
            Majorness::Row => [self.column_count, 1],
            Majorness::Column => [1, self.row_count],
        }
    }

    fn get_index(&self, row: u32, column: u32) -> usize {
        let [row_step, column_step] = self.get_steps();
        (row * row_step + column * column_step) as usize
    }

    /// Returns the element type of the array, and the number of components in an element.
    fn get_element(&self) -> (MatrixComponent, u32) {
        match self.component {
            I8 => (I32, 4),
            U8 => (U32, 4),
            component => (component, 1),
        }
    }

    /// Declares `storage_NAME` and `workgroup_NAME`.
    fn declare_arrays(&self, binding: usize, name: &str) -> String {
        let (element, packing) = self.get_element();
        format!(
            "@group(0) @binding({binding}) var<storage, {}> storage_{name}: array<{element}>;
             var<workgroup> workgroup_{name}: array<{element}, {}>;",
            if name == "product" { "read_write" } else { "read" },
            self.values.len() as u32 / packing
        )
    }

    /// Returns the offset and the stride of the tile whose indices are these expressions.
    fn format_tile(&self, row: &str, column: &str) -> [String; 2] {
        let (_, tile_rows, tile_columns) = self.syntax.get_shape(self.role);
        let ([row_step, column_step], (_, packing)) = (self.get_steps(), self.get_element());
        [
            format!(
                "{row} * {} + {column} * {}",
                tile_rows * row_step / packing,
                tile_columns * column_step / packing
            ),
            format!("{}u", row_step.max(column_step) / packing),
        ]
    }

    fn format_load(&self, array: &str, row: &str, column: &str) -> String {
        let [offset, stride] = self.format_tile(row, column);
        self.syntax.format_load(self.role, array, &offset, &stride)
    }
}

/// Multiplies 2 by 4 tiles with 4 by 3 tiles, which are in the address space `space`.
fn check_multiplication(syntax: Syntax, space: &str) {
    let left = TiledMatrix::generate(syntax, MatrixRole::Left, [2, 4]);
    let right = TiledMatrix::generate(syntax, MatrixRole::Right, [4, 3]);
    let bias = TiledMatrix::generate(syntax, MatrixRole::Result, [2, 3]);
    let mut expected = bias.values.clone();
    for row in 0..bias.row_count {
        for column in 0..bias.column_count {
            let multiply = |step| {
                left.values[left.get_index(row, step)] * right.values[right.get_index(step, column)]
            };
            expected[bias.get_index(row, column)] +=
                (0..left.column_count).map(multiply).sum::<i32>();
        }
    }

    let arrays = [("left", &left), ("right", &right), ("bias", &bias), ("product", &bias)];
    let declarations: String = (arrays.iter().enumerate())
        .map(|(binding, (name, matrix))| matrix.declare_arrays(binding, name))
        .collect();
    let format_copy = |name: &str, source: &str, destination: &str| match space {
        "storage" => String::new(),
        _ => format!(
            "for (var i = index; i < arrayLength(&storage_{name}); i += WIDTH) {{
                 {destination}_{name}[i] = {source}_{name}[i];
             }}"
        ),
    };
    let [offset, stride] = bias.format_tile("row", "column");
    let body = format!(
        "{copy_in}
         workgroupBarrier();
         // lavapipe takes seconds to compile these loops if it can unroll them.
         let one = min(arrayLength(&storage_bias), 1);
         for (var row = 0u; row < 2 * one; row++) {{
             for (var column = 0u; column < 3 * one; column++) {{
                 var sum = {load_bias};
                 for (var tile = 0u; tile < 4 * one; tile++) {{
                     sum = {multiply_add}({load_left}, {load_right}, sum);
                 }}
                 {store};
             }}
         }}
         workgroupBarrier();
         {copy_out}",
        copy_in =
            ["left", "right", "bias"].map(|name| format_copy(name, "storage", space)).concat(),
        load_bias = bias.format_load(&format!("{space}_bias"), "row", "column"),
        load_left = left.format_load(&format!("{space}_left"), "row", "tile"),
        load_right = right.format_load(&format!("{space}_right"), "tile", "column"),
        multiply_add = match syntax.spelling {
            Spelling::Dawn | Spelling::DawnLegacy => "subgroupMatrixMultiplyAccumulate",
            Spelling::Wgpu => "coopMultiplyAdd",
        },
        store = syntax.format_store("sum", &format!("{space}_product"), &offset, &stride),
        copy_out = format_copy("product", space, "storage"),
    );
    let expected = encode_values(bias.component, &expected);
    syntax.create_builds(&declarations, &body).run(|mut shader| {
        for (binding, matrix) in (0..).zip([&left, &right, &bias]) {
            let buffer = Buffer::new(&encode_values(matrix.component, &matrix.values));
            shader = shader.bind(0, binding, buffer.as_read_only_storage());
        }
        let product = Buffer::zeroed::<u8>(expected.len());
        shader.bind(0, 3, product.as_storage()).dispatch([1, 1, 1]);
        assert!(product.read::<u8>() == expected, "the {space} product differs: {syntax:?}");
    });
}

fn check_multiplications(types: &[(MatrixComponent, MatrixComponent)]) {
    for &(component, result) in types {
        for syntax in Syntax::list_supported(component, result) {
            check_multiplication(syntax, "storage");
            check_multiplication(syntax, "workgroup");
        }
    }
}

#[test]
fn tiled_float_multiplication_matches_the_cpu() {
    check_multiplications(&[(F16, F16), (F16, F32), (F32, F32)]);
}

#[test]
fn tiled_integer_multiplication_matches_the_cpu() {
    check_multiplications(&[(U8, U32), (I8, I32)]);
}

const CANARY: f32 = -77.0;
const INITIAL: f32 = 1.0;
const STORED: f32 = 2.0;

/// Loads and stores a tile of an array that has a canary on each side, in the address space `space`.
fn check_bounds(syntax: Syntax, space: &str) {
    let (_, rows, columns) = syntax.get_shape(MatrixRole::Result);
    let minor = if syntax.majorness == Majorness::Row { columns } else { rows };
    let tile_length = rows * columns;
    let length = 2 * tile_length;
    let declarations = format!(
        "struct Guarded {{
             before: array<f32, {length}>, data: array<f32, {length}>, after: array<f32, {length}>,
         }}
         struct Access {{ offset: u32, stride: u32 }}
         @group(0) @binding(0) var<storage, read_write> storage_memory: Guarded;
         @group(0) @binding(1) var<storage, read_write> tile: array<f32, {tile_length}>;
         @group(0) @binding(2) var<uniform> access: Access;
         var<workgroup> workgroup_memory: Guarded;"
    );
    let (data, tile_stride) = (&format!("{space}_memory.data"), &format!("{minor}u"));
    let format_copy = |source: &str, destination: &str| match space {
        "storage" => String::new(),
        _ => format!(
            "for (var i = index; i < {length}; i += WIDTH) {{
                 {destination}_memory.before[i] = {source}_memory.before[i];
                 {destination}_memory.data[i] = {source}_memory.data[i];
                 {destination}_memory.after[i] = {source}_memory.after[i];
             }}"
        ),
    };
    let barriers = "storageBarrier(); workgroupBarrier();";
    let body = format!(
        "{} {barriers} let loaded = {}; let stored = {}; {barriers} {}; {}; {barriers} {}",
        format_copy("storage", space),
        syntax.format_load(MatrixRole::Result, data, "access.offset", "access.stride"),
        syntax.format_load(MatrixRole::Result, "tile", "0u", tile_stride),
        syntax.format_store("stored", data, "access.offset", "access.stride"),
        syntax.format_store("loaded", "tile", "0u", tile_stride),
        format_copy(space, "storage"),
    );
    let in_range = [[0, minor], [tile_length, minor], [minor, 2 * minor]];
    let out_of_range = [
        [tile_length + minor, minor],
        [length, minor],
        [0, 4 * minor],
        [2 * minor, 2 * minor],
        [length - 4, 0],
        // These wrap around in 32 bits, as elements or as bytes.
        [minor.wrapping_neg(), minor],
        [0, minor.wrapping_neg()],
        [1 << 31, 1 << 31],
        [(1 << 30) - minor, minor],
        [tile_length, (1 << 30) + minor],
        [u32::MAX, u32::MAX],
    ];
    let initial = [CANARY, INITIAL, CANARY].map(|value| vec![value; length as usize]).concat();
    syntax.create_builds(&declarations, &body).without_naga().run(|shader| {
        let (memory, tile) = (Buffer::new(&initial), Buffer::zeroed::<f32>(tile_length as usize));
        let parameters = Buffer::zeroed::<u32>(4);
        let shader = shader.bind(0, 0, memory.as_storage()).bind(0, 1, tile.as_storage());
        let kernel = shader.bind(0, 2, parameters.as_uniform()).create_kernel();
        for access in in_range.into_iter().chain(out_of_range) {
            memory.write(&initial);
            tile.write(&vec![STORED; tile_length as usize]);
            parameters.write(&access);
            kernel.dispatch([1, 1, 1]);
            let (memory, loaded) = (memory.read::<f32>(), tile.read::<f32>());
            let (before, rest) = memory.split_at(length as usize);
            let (data, after) = rest.split_at(length as usize);
            let context = format!("{space}, {access:?}, {syntax:?}");
            assert!(before.iter().chain(after).all(|&value| value == CANARY), "store: {context}");
            assert!(
                loaded.iter().all(|&value| value == INITIAL || value == 0.0),
                "load: {context}"
            );
            if in_range.contains(&access) {
                let mut expected = vec![INITIAL; length as usize];
                for index in 0..tile_length {
                    expected[(access[0] + index / minor * access[1] + index % minor) as usize] =
                        STORED;
                }
                assert!(data == expected && !loaded.contains(&0.0), "in range: {context}");
            }
        }
    });
}

#[test]
fn out_of_range_offsets_and_strides_leave_the_canaries_untouched() {
    for syntax in Syntax::list_supported(F16, F32) {
        check_bounds(syntax, "storage");
        check_bounds(syntax, "workgroup");
    }
}

/// A conforming driver counts the scaled stride in words, and so skips every other row of `f16`.
/// A driver that counts it in components would access the rows that WGSL specifies.
#[test]
fn the_stride_workaround_scales_only_packed_components() {
    for (component, factor) in [(F32, 1), (F16, 2)] {
        let Some(&syntax) = Syntax::list_supported(component, component).first() else { continue };
        let (_, rows, columns) = syntax.get_shape(MatrixRole::Left);
        let stride = columns * component.size() / 4;
        let load = syntax.format_load(MatrixRole::Left, "input", "0", &stride.to_string());
        let body = syntax.format_store(&load, "out", "0", &stride.to_string()) + ";";
        let input: Vec<u32> = (0..factor * rows * stride).map(|word| 0x3c00_3c00 + word).collect();
        let is_copied = |index: u32| index % (factor * stride) < stride;
        let expected = (0..).zip(&input).map(|(index, &word)| u32::from(is_copied(index)) * word);
        syntax
            .create_builds(&super::declare_buffers("u32", "u32"), &body)
            .with_options(|options| options.workarounds.matrix_stride_in_components = true)
            .assert_output(&input, &expected.collect::<Vec<_>>());
    }
}
