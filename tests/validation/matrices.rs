//! Reflection of subgroup matrices, and their validation against a device's configurations.

use super::assert_error;
use wgslc::reflection::MatrixComponent::{F16, F32, I8, I32};
use wgslc::reflection::{MatrixConfiguration, MatrixRole, ResourceKind};
use wgslc::validation::MatrixSupport;
use wgslc::{Capability, Dialect, Features, Module, Options, Reflection};

const DIRECTIVES: &str =
    "enable f16, chromium_experimental_subgroup_matrix, subgroup_size_control;";

fn reflect_dawn(source: &str) -> Reflection {
    let features = Features::ALL.with_dialect(Dialect::Dawn);
    let module = Module::parse_with(&format!("{DIRECTIVES} {source}"), &features);
    module.unwrap_or_else(|error| panic!("{error}")).reflection().clone()
}

fn create_support() -> MatrixSupport {
    let configurations = vec![
        MatrixConfiguration::new(F16, F32, [16, 8, 32]),
        MatrixConfiguration::new(F32, F16, [16, 8, 32]),
    ];
    MatrixSupport::new(configurations, 32)
}

fn validate_main(attributes: &str, body: &str) -> Result<(), wgslc::Error> {
    let reflection = reflect_dawn(&format!("@compute {attributes} fn main() {{ {body} }}"));
    create_support().validate_entry_point(&reflection.entry_points[0])
}

#[test]
fn each_entry_point_lists_the_matrices_that_it_uses() {
    let reflection = reflect_dawn(
        "struct Tiles { rows: array<subgroup_matrix_left<f16, 4, 2>, 3> }
         fn multiply() {
             let left = subgroup_matrix_left<i8, 32, 16>();
             _ = subgroupMatrixMultiply<i32>(left, subgroup_matrix_right<i8, 8, 32>());
         }
         @compute @workgroup_size(64) fn product() { multiply(); multiply(); }
         @compute @workgroup_size(64) fn nested() { var tiles: Tiles; }
         @compute @workgroup_size(64) fn plain() {}",
    );
    let [product, nested, plain] = &reflection.entry_points[..] else { panic!() };
    let [product_shapes, nested_shapes] = [product, nested].map(|entry_point| {
        let matrices = entry_point.subgroup_matrices.iter();
        Vec::from_iter(matrices.map(|ty| (ty.role, ty.component, ty.rows, ty.columns)))
    });
    let expected = [
        (MatrixRole::Left, I8, 16, 32),
        (MatrixRole::Right, I8, 32, 8),
        (MatrixRole::Result, I32, 16, 8),
    ];
    assert_eq!(product_shapes, expected);
    assert_eq!(product.matrix_multiplications, [MatrixConfiguration::new(I8, I32, [16, 8, 32])]);
    assert_eq!(nested_shapes, [(MatrixRole::Left, F16, 2, 4)]);
    assert_eq!(nested.matrix_multiplications, []);
    assert_eq!(nested.required_capabilities, [Capability::SubgroupMatrix]);
    assert!(plain.subgroup_matrices.is_empty() && plain.required_capabilities.is_empty());
    MatrixSupport::default().validate_entry_point(plain).unwrap();
    assert_error(MatrixSupport::default().validate_entry_point(nested), "no subgroup matrices");
}

#[test]
fn a_runtime_sized_array_must_hold_one_matrix() {
    let reflection = reflect_dawn(
        "struct Tiles { count: u32, data: array<vec4f> }
         @group(0) @binding(0) var<storage, read_write> tiles: Tiles;
         @compute @workgroup_size(64) fn store() {
             subgroupMatrixStore<row_major>(&tiles.data, 0, subgroup_matrix_left<f16, 8, 8>(), 1);
         }
         @compute @workgroup_size(64) fn count() { tiles.count = 1; }",
    );
    let sizes = reflection.entry_points.iter().map(|entry| match entry.resources[0].kind {
        ResourceKind::StorageBuffer { min_size, .. } => min_size,
        ref kind => panic!("{kind:?}"),
    });
    assert_eq!(sizes.collect::<Vec<_>>(), [16 + 8 * 8 * 2, 32]);
}

#[test]
fn a_private_cooperative_matrix_is_listed() {
    let source = "enable wgpu_cooperative_matrix;
        var<private> tile: coop_mat16x16<f32, B>;
        @compute @workgroup_size(64) fn main() { _ = &tile; }";
    let options = Options { dialect: Dialect::Wgpu, ..Options::default() };
    let output = wgslc::compile(source, &options).unwrap();
    let [ty] = output.reflection.entry_points[0].subgroup_matrices[..] else { panic!() };
    assert_eq!((ty.role, ty.component, ty.rows, ty.columns), (MatrixRole::Right, F32, 16, 16));
}

#[test]
fn each_type_must_be_an_operand_of_a_configuration() {
    let validate =
        |ty| validate_main("@workgroup_size(32)", &format!("var m: subgroup_matrix_{ty};"));
    for ty in ["left<f16, 32, 16>", "right<f16, 8, 32>", "result<f32, 8, 16>"] {
        validate(ty).unwrap();
    }
    for ty in ["left<f16, 16, 32>", "right<f16, 32, 16>", "result<f32, 16, 8>", "left<u8, 32, 16>"]
    {
        assert_error(validate(ty), "(MxNxK): 16x8x32 `f16` to `f32`, 16x8x32 `f32` to `f16`");
    }
}

#[test]
fn a_multiplication_must_match_one_configuration() {
    let validate = |result| {
        let operands = "subgroup_matrix_left<f16, 32, 16>(), subgroup_matrix_right<f16, 8, 32>()";
        let body = format!("_ = subgroupMatrixMultiply<{result}>({operands});");
        validate_main("@workgroup_size(32)", &body)
    };
    validate("f32").unwrap();
    assert_error(validate("f16"), "a matrix multiplication of 16x8x32 `f16` to `f16`");
}

#[test]
fn the_workgroup_width_must_be_a_multiple_of_the_subgroup_size() {
    let validate =
        |attributes| validate_main(attributes, "var m: subgroup_matrix_left<f16, 32, 16>;");
    validate("@workgroup_size(64, 3)").unwrap();
    validate("@workgroup_size(16) @subgroup_size(16)").unwrap();
    assert_error(validate("@workgroup_size(8, 8)"), "the subgroup size 32, but it is 8");
}
