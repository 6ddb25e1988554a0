//! Reads and writes random host-shareable types through every access form, and checks each byte
//! against WGSL's memory layout.

use std::fmt::Write;

use testkit::gpu::{Buffer, Shader, apply_test_environment, get_gpu};
use testkit::spirv::{DEFAULT_ENVIRONMENT, STANDARD_LAYOUT};
use wgslc::Options;

use super::types::{Generator, Kind, Type, TypeConstraint};
use crate::generate_random_bits;

/// The initial value of each byte, which must survive in padding.
const CANARY_BYTE: u8 = 0xee;

/// How the input is declared. With a buffer view, the outputs are buffer views too.
#[derive(Clone, Copy, PartialEq)]
enum InputKind {
    Uniform,
    Storage,
    Immediate,
    UniformView,
    StorageView,
}

impl InputKind {
    fn address_space(self) -> &'static str {
        match self {
            Self::Uniform | Self::UniformView => "uniform",
            Self::Storage | Self::StorageView => "storage",
            Self::Immediate => "immediate",
        }
    }
}

/// Each accessor's text and result type, from the root variable down.
type AccessPath<'a> = Vec<(String, &'a Type)>;

fn format_path(path: &[(String, &Type)]) -> String {
    path.iter().map(|(accessor, _)| accessor.as_str()).collect()
}

/// A shader under construction, with its expected results.
struct Program {
    generator: Generator,
    input_kind: InputKind,
    input: Vec<u8>,
    functions: String,
    body: String,
    /// The expression and the bits of each scalar that it reads.
    reads: Vec<(String, u32)>,
    /// The expected contents of the `elements` buffer.
    elements: Vec<u8>,
}

impl Program {
    /// Generates an accessor for element `index`. Half of the indices are runtime expressions.
    fn generate_accessor(&mut self, ty: &Type, index: usize) -> String {
        match (ty.kind, self.generator.rng.next_index(4)) {
            (Kind::Struct, _) => format!(".m{index}"),
            (_, 0) => format!("[zero + {index}]"),
            (_, 1) => format!("[i32(zero) + {index}]"),
            (Kind::Vector, 2) => format!(".{}", &"xyzw"[index..=index]),
            _ => format!("[{index}]"),
        }
    }

    /// Chooses every member and column, one vector component, or an array's last element and one
    /// other.
    fn choose_elements(&mut self, ty: &Type) -> Vec<usize> {
        let (count, random_index) =
            (ty.elements.len(), self.generator.rng.next_index(ty.elements.len()));
        match ty.kind {
            Kind::Vector => vec![random_index],
            Kind::Array if random_index + 1 < count => vec![random_index, count - 1],
            Kind::Array => vec![random_index],
            _ => (0..count).collect(),
        }
    }

    fn visit_elements<'a>(
        &mut self,
        path: &mut AccessPath<'a>,
        offset: usize,
        visit: fn(&mut Self, &mut AccessPath<'a>, usize),
    ) {
        let ty = path.last().unwrap().1;
        for index in self.choose_elements(ty) {
            let (element_offset, element) = &ty.elements[index];
            path.push((self.generate_accessor(ty, index), element));
            visit(self, path, offset + element_offset);
            path.pop();
        }
    }

    /// Generates a read of each scalar under `path`. A prefix of the path is applied to memory, and
    /// the suffix to a `let`, a `var` or a pointer parameter.
    fn generate_reads(&mut self, path: &mut AccessPath, offset: usize) {
        let ty = path.last().unwrap().1;
        if ty.kind != Kind::Scalar {
            return self.visit_elements(path, offset, Self::generate_reads);
        }
        let (split, number) = (1 + self.generator.rng.next_index(path.len()), self.reads.len());
        let (prefix, suffix, prefix_type) =
            (format_path(&path[..split]), format_path(&path[split..]), path[split - 1].1);
        let is_component = split > 1 && path[split - 2].1.kind == Kind::Vector;
        let (setup, value) = match self.generator.rng.next_index(4) {
            0 => (format!("let v = {prefix};"), format!("v{suffix}")),
            // A large variable per scalar would slow down the driver's compiler.
            1 if prefix_type.size <= 256 => (format!("var v = {prefix};"), format!("v{suffix}")),
            2 if !is_component => {
                let pointer =
                    format!("ptr<{}, {}>", self.input_kind.address_space(), prefix_type.name);
                let head = format!("fn read{number}(p: {pointer}, zero: u32) -> {}", ty.name);
                writeln!(self.functions, "{head} {{ return (*p){suffix}; }}").unwrap();
                (String::new(), format!("read{number}(&{prefix}, zero)"))
            }
            _ => (String::new(), format!("{prefix}{suffix}")),
        };
        let packed = if ty.size == 2 { format!("vec2h({value}, 0)") } else { value };
        let statement = format!("{{ {setup} scalars[{number}] = bitcast<u32>({packed}); }}");
        writeln!(self.body, "{statement}").unwrap();
        let mut bytes = [0; 4];
        bytes[..ty.size].copy_from_slice(&self.input[offset..][..ty.size]);
        self.reads.push((statement, u32::from_le_bytes(bytes)));
    }

    /// Generates copies of random elements under `path` to `elements`.
    fn generate_writes(&mut self, path: &mut AccessPath, offset: usize) {
        let ty = path.last().unwrap().1;
        if ty.kind != Kind::Scalar && (path.len() == 1 || self.generator.rng.next_flag(2)) {
            return self.visit_elements(path, offset, Self::generate_writes);
        }
        let (from, to) = (format_path(path), format!("(*elements){}", format_path(&path[1..])));
        let is_component = path.len() > 1 && path[path.len() - 2].1.kind == Kind::Vector;
        match self.generator.rng.next_index(5) {
            0 => return,
            1 | 2 if !is_component => {
                let (number, name) = (self.body.len(), &ty.name);
                let parameters = format!("p: ptr<storage, {name}, read_write>, v: {name}");
                writeln!(self.functions, "fn write{number}({parameters}) {{ *p = v; }}").unwrap();
                writeln!(self.body, "write{number}(&{to}, {from});").unwrap();
            }
            _ => writeln!(self.body, "{to} = {from};").unwrap(),
        }
        for bytes in ty.get_scalar_ranges(offset) {
            self.elements[bytes.clone()].copy_from_slice(&self.input[bytes]);
        }
    }

    /// `whole` receives a direct copy of the input, and `relayed` a copy through workgroup memory.
    fn generate_source(&self, ty: &Type, start: usize) -> String {
        let Self { generator: Generator { declarations, .. }, functions, body, .. } = self;
        let (name, space, size) = (&ty.name, self.input_kind.address_space(), self.input.len());
        let attributes =
            if self.input_kind == InputKind::Immediate { "" } else { "@group(0) @binding(5)" };
        let sized = format!("buffer<{size}>");
        let (sized_type, unsized_type) =
            if start > 0 { (&*sized, "buffer") } else { (&**name, &**name) };
        let pointers =
            ["input", "whole", "relayed", "elements", "relay"].map(|variable| match start {
                0 => format!("let {variable} = &{variable}_memory;"),
                _ if variable == "whole" => {
                    format!("let {variable} = bufferView<{name}>(&{variable}_memory, {start});")
                }
                _ => format!(
                    "let {variable} = bufferView<{name}>(&{variable}_memory, zero + {start});"
                ),
            });
        let pointers = pointers.join("\n");
        format!(
            "enable f16;
            {declarations}
            @group(0) @binding(0) var<uniform> opaque_zero: u32;
            @group(0) @binding(1) var<storage, read_write> scalars: array<u32>;
            @group(0) @binding(2) var<storage, read_write> whole_memory: {unsized_type};
            @group(0) @binding(3) var<storage, read_write> relayed_memory: {sized_type};
            @group(0) @binding(4) var<storage, read_write> elements_memory: {unsized_type};
            {attributes} var<{space}> input_memory: {sized_type};
            var<workgroup> relay_memory: {sized_type};
            {functions}
            @compute @workgroup_size(1) fn main() {{
                let zero = opaque_zero;
                {pointers}
                *whole = *input;
                *relay = *input;
                workgroupBarrier();
                *relayed = *relay;
                {body}
            }}"
        )
    }
}

/// Generates and runs a shader for `ty`, and returns its disassembly.
fn check_type(generator: Generator, ty: &Type, input_kind: InputKind, options: &Options) -> String {
    let is_view = matches!(input_kind, InputKind::UniformView | InputKind::StorageView);
    let start = if is_view { 3 * ty.align } else { 0 };
    let size = (start + ty.size).next_multiple_of(4);
    // Each 16-bit value is a normal `f16` and the high half of a normal `f32`, so no device may
    // flush or canonicalize it.
    let halves = generate_random_bits(size as u32).map(|bits| (bits >> 8) as u16 & 0x9fff | 0x2000);
    let mut program = Program {
        generator,
        input_kind,
        input: halves.flat_map(u16::to_le_bytes).take(size).collect(),
        functions: String::new(),
        body: String::new(),
        reads: Vec::new(),
        elements: vec![CANARY_BYTE; size],
    };
    program.generate_reads(&mut vec![("(*input)".into(), ty)], start);
    program.generate_writes(&mut vec![("(*input)".into(), ty)], start);
    let source = program.generate_source(ty, start);
    let output = wgslc::compile(&source, &apply_test_environment(options));
    let words = output.unwrap_or_else(|error| panic!("{error}\n{source}")).words;
    let listing = testkit::spirv::disassemble(&words).unwrap();

    let scalars = Buffer::zeroed::<u32>(program.reads.len());
    let [whole, relayed, elements] = [(); 3].map(|_| Buffer::new(&vec![CANARY_BYTE; size]));
    let layout = if options.device.standard_uniform_layout { STANDARD_LAYOUT } else { "" };
    let shader = Shader::try_from_words(&format!("{DEFAULT_ENVIRONMENT}{layout}"), words)
        .unwrap_or_else(|message| panic!("{message}\n{source}"))
        .bind(0, 0, Buffer::new(&[0u32]).as_uniform())
        .bind(0, 1, scalars.as_storage())
        .bind(0, 2, whole.as_storage())
        .bind(0, 3, relayed.as_storage())
        .bind(0, 4, elements.as_storage());
    let shader = match input_kind {
        InputKind::Uniform | InputKind::UniformView => {
            shader.bind(0, 5, Buffer::new(&program.input).as_uniform())
        }
        InputKind::Storage | InputKind::StorageView => {
            shader.bind(0, 5, Buffer::new(&program.input).as_read_only_storage())
        }
        InputKind::Immediate => shader.with_immediates(&program.input),
    };
    shader.dispatch([1, 1, 1]);

    for (actual, (statement, expected)) in scalars.read::<u32>().into_iter().zip(&program.reads) {
        assert!(
            actual == *expected,
            "{actual:#x}, not {expected:#x}, from {statement} in\n{source}"
        );
    }
    let mut copy = vec![CANARY_BYTE; size];
    for bytes in ty.get_scalar_ranges(start) {
        copy[bytes.clone()].copy_from_slice(&program.input[bytes]);
    }
    for (name, buffer, expected) in [
        ("whole", whole, &copy),
        ("relayed", relayed, &copy),
        ("elements", elements, &program.elements),
    ] {
        let mismatch_offset = buffer.read::<u8>().iter().zip(expected).position(|(a, b)| a != b);
        assert!(
            mismatch_offset.is_none(),
            "byte {mismatch_offset:?} of `{name}` is wrong in\n{source}"
        );
    }
    listing
}

/// Checks `count` random types, of which at least three in four are structures.
fn check_random_types(
    input_kind: InputKind,
    constraint: TypeConstraint,
    count: usize,
) -> Vec<String> {
    check_random_types_with(&Options::default(), input_kind, constraint, count)
}

fn check_random_types_with(
    options: &Options,
    input_kind: InputKind,
    constraint: TypeConstraint,
    count: usize,
) -> Vec<String> {
    let (depth, max_size) =
        if constraint == TypeConstraint::Immediate { (2, 128) } else { (3, 2048) };
    let types = (0..).map(|seed| {
        let mut generator = Generator::new(seed * 8 + input_kind as u32, constraint);
        let ty = if seed % 4 == 3 {
            generator.generate_type(depth)
        } else {
            generator.generate_struct(depth)
        };
        (generator, ty)
    });
    let small = types.filter(|(_, ty)| ty.size <= max_size).take(count);
    small.map(|(generator, ty)| check_type(generator, &ty, input_kind, options)).collect()
}

/// Whether the module declares its uniform buffer as an array of words.
fn is_read_as_words(listing: &str) -> bool {
    listing.contains("%input_memory_block")
        && listing.contains("%_arr_v4uint_")
        && !listing.contains("_col0")
}

#[test]
fn uniform_buffers_match_wgsl_layout() {
    let listings = check_random_types(InputKind::Uniform, TypeConstraint::Std140, 16);
    assert!(
        listings.iter().filter(|listing| listing.contains("_col0")).count() >= 8,
        "few matrices were split"
    );
}

#[test]
fn uniform_buffers_with_standard_layout_types_match_wgsl_layout() {
    let listings = check_random_types(InputKind::Uniform, TypeConstraint::Any, 12);
    assert!(
        listings.iter().filter(|listing| is_read_as_words(listing)).count() >= 4,
        "few were read as words"
    );
}

#[test]
fn uniform_buffers_keep_their_types_if_the_device_supports_standard_layout() {
    let supported_options = get_gpu().options_if_supported("standard_uniform_layout", |device| {
        &mut device.standard_uniform_layout
    });
    let Some(options) = supported_options else { return };
    for listing in check_random_types_with(&options, InputKind::Uniform, TypeConstraint::Any, 6) {
        assert!(!is_read_as_words(&listing) && !listing.contains("_col0"), "{listing}");
    }
}

#[test]
fn storage_buffers_match_wgsl_layout() {
    check_random_types(InputKind::Storage, TypeConstraint::Any, 12);
}

#[test]
fn immediates_match_wgsl_layout() {
    check_random_types(InputKind::Immediate, TypeConstraint::Immediate, 20);
}

#[test]
fn buffer_views_match_wgsl_layout() {
    check_random_types(InputKind::UniformView, TypeConstraint::Any, 5);
    check_random_types(InputKind::StorageView, TypeConstraint::Any, 5);
}

#[test]
fn every_matrix_type_as_member_and_array_element() {
    for (input_kind, constraint) in
        [(InputKind::Uniform, TypeConstraint::Std140), (InputKind::Storage, TypeConstraint::Any)]
    {
        for scalar in ["f32", "f16"] {
            let mut generator = Generator::new(0, constraint);
            let mut members = Vec::new();
            for shape in 0..9 {
                let matrix = Type::matrix(scalar, 2 + shape / 3, 2 + shape % 3);
                members.extend([
                    Type::scalar(scalar),
                    matrix.clone(),
                    generator.make_array(matrix, 2),
                ]);
            }
            let ty = generator.declare_struct(members, false);
            check_type(generator, &ty, input_kind, &Options::default());
        }
    }
}

#[test]
fn large_array_is_copied_by_a_loop() {
    for input_kind in [InputKind::Uniform, InputKind::Storage] {
        let mut generator = Generator::new(1, TypeConstraint::Std140);
        let element = generator
            .declare_struct(vec![Type::matrix("f32", 2, 2), Type::vector("u32", 3)], false);
        let rows = generator.make_array(element, 10);
        let ty = generator.make_array(rows, 12);
        let listing = check_type(generator, &ty, input_kind, &Options::default());
        assert!(listing.matches("OpStore").count() < 120, "the copies were unrolled:\n{listing}");
    }
}
