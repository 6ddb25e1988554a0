//! Subgroup and quad operations: reads from other invocations, and `f16` operands.

use crate::{assert_formulas, compile_expression, compile_shader};

const LAST_ID: &str = "ISub(subgroup_size, 1)";
const OWN_ID: &str = "subgroup_invocation_id";

fn format_active_test(id: &str) -> String {
    format!("GroupNonUniformBallotBitExtract(3, GroupNonUniformBallot(3, True), {id})")
}

#[test]
fn a_read_from_an_inactive_invocation_gives_zero() {
    let masked = format!("BitwiseAnd(u, {LAST_ID})");
    let in_range =
        |test: &str, id: &str| format!("Select({test}, {}, False)", format_active_test(id));
    let xor = |mask: &str| format_active_test(&format!("BitwiseXor({OWN_ID}, {mask})"));
    for (source, operation, condition) in [
        ("subgroupShuffle(f, u)", format!("Shuffle(3, f, {masked})"), format_active_test(&masked)),
        ("subgroupShuffleXor(f, u)", format!("ShuffleXor(3, f, {masked})"), xor(&masked)),
        (
            "subgroupShuffleUp(f, u)",
            "ShuffleUp(3, f, u)".into(),
            in_range(&format!("ULessThanEqual(u, {OWN_ID})"), &format!("ISub({OWN_ID}, u)")),
        ),
        (
            "subgroupShuffleDown(f, u)",
            "ShuffleDown(3, f, u)".into(),
            in_range(
                &format!("ULessThanEqual(u, ISub({LAST_ID}, {OWN_ID}))"),
                &format!("IAdd({OWN_ID}, u)"),
            ),
        ),
        (
            "subgroupBroadcast(f, 127i)",
            "Broadcast(3, f, 127)".into(),
            in_range("ULessThan(127, subgroup_size)", "127"),
        ),
        (
            "quadBroadcast(f, 2i)",
            "QuadBroadcast(3, f, 2)".into(),
            format_active_test(&format!("BitwiseOr(BitwiseAnd({OWN_ID}, 4294967292), 2)")),
        ),
        ("quadSwapX(f)", "QuadSwap(3, f, 0)".into(), xor("1")),
        ("quadSwapY(f)", "QuadSwap(3, f, 1)".into(), xor("2")),
        ("quadSwapDiagonal(f)", "QuadSwap(3, f, 2)".into(), xor("3")),
    ] {
        compile_expression("f32", source)
            .assert_computes(&format!("Select({condition}, GroupNonUniform{operation}, 0)"));
    }
}

#[test]
fn a_fragment_quad_reads_its_helper_invocations() {
    let functions = "
        fn swap(x: f32) -> f32 { return quadSwapX(x); }
        fn call_swap(x: f32) -> f32 { return swap(x); }
        @fragment fn shade() -> @location(0) f32 { return call_swap(f); }";
    compile_shader(functions)
        .assert_contains("GroupNonUniformQuadSwap")
        .assert_absent("GroupNonUniformBallot");
    // Each stage has its own copy of the callees.
    let kernel = "@compute @workgroup_size(3) fn main() { out[0] = u32(call_swap(f)); }";
    compile_shader(&format!("{functions}\n{kernel}"))
        .assert_count(2, "GroupNonUniformQuadSwap")
        .assert_count(1, "GroupNonUniformBallot");
}

#[test]
fn f16_operands_become_32_bit_operands() {
    assert_formulas(&[
        ("f16", "subgroupAdd(half)", "FConvert(GroupNonUniformFAdd(3, Reduce, FConvert(half)))"),
        ("f16", "subgroupMin(half)", "FConvert(GroupNonUniformFMin(3, Reduce, FConvert(half)))"),
    ]);
    for (ty, words_ty) in
        [("f16", "%uint"), ("vec2h", "%uint"), ("vec3h", "%v2uint"), ("vec4h", "%v2uint")]
    {
        for (builtin, selector, opcode) in [
            ("subgroupBroadcastFirst", "", "BroadcastFirst"),
            ("subgroupBroadcast", ", 1", "Broadcast"),
            ("subgroupShuffleDown", ", u", "ShuffleDown"),
            ("quadSwapY", "", "QuadSwap"),
        ] {
            compile_expression(ty, &format!("{builtin}({ty}(half){selector})"))
                .assert_contains(&format!("GroupNonUniform{opcode} {words_ty}"))
                .assert_absent("FConvert");
        }
    }
}
