//! 64-bit, float and texture atomics.

use super::{compile_kernel, compile_kernel_with, compile_shader};
use crate::capabilities::assert_capabilities;
use crate::{configure_device, configure_safety};

fn declare_texture(dimension: &str, format: &str) -> String {
    format!("@group(0) @binding(0) var t: texture_storage_{dimension}<{format}, atomic>;")
}

#[test]
fn buffer_atomics_have_the_instruction_of_their_type() {
    for (ty, call, pattern, names) in [
        ("u64", "atomicMax(&a, 1)", "AtomicUMax %ulong", "Int64 Int64Atomics"),
        ("i64", "atomicMin(&a, 1)", "AtomicSMin %long", "Int64 Int64Atomics"),
        (
            "u64",
            "atomicCompareExchangeWeak(&a, 1, 2)",
            "AtomicCompareExchange %ulong",
            "Int64 Int64Atomics",
        ),
        ("f32", "atomicSub(&a, f)", "AtomicFAddEXT %float", "AtomicFloat32AddEXT"),
        ("f32", "atomicExchange(&a, f)", "AtomicExchange %float", ""),
    ] {
        let declaration =
            format!("@group(0) @binding(0) var<storage, read_write> a: atomic<{ty}>;");
        let listing = compile_kernel(&declaration, &format!("_ = {call};"));
        assert_capabilities(listing.assert_contains(pattern), names);
    }
}

#[test]
fn workgroup_atomics_are_zeroed_at_their_width() {
    compile_kernel("var<workgroup> a: array<atomic<u64>, 2>;", "atomicAdd(&a[1], 1);")
        .assert_in_order(&["AtomicExchange %ulong_0", "ControlBarrier", "AtomicIAdd"]);
}

#[test]
fn texture_atomics_are_skipped_out_of_bounds() {
    let (texture, body) =
        (declare_texture("2d_array", "r32sint"), "textureAtomicMax(t, iv.xy, u, i);");
    let listing = compile_kernel(&texture, body);
    listing.assert_computes("All(ULessThan(_, ImageQuerySize(t)))");
    assert!(listing.is_conditional("AtomicSMax"));
    for options in [
        configure_safety(|safety| safety.texture_bounds = false),
        configure_device(|device| device.robust_image_access = true),
    ] {
        assert!(!compile_kernel_with(&options, &texture, body).is_conditional("AtomicSMax"));
    }
}

#[test]
fn texture_atomics_take_64_bit_texels() {
    let listing = compile_kernel(&declare_texture("1d", "r64uint"), "textureAtomicMin(t, u, ul);");
    listing.assert_in_order(&["ImageTexelPointer %t", "AtomicUMin %ulong"]);
    assert_capabilities(&listing, "Int64 Int64Atomics Int64ImageEXT Image1D ImageQuery");
}

#[test]
fn a_discarded_fragment_skips_texture_atomics() {
    let source = declare_texture("2d", "r32uint")
        + "@fragment fn main() { if u > v { discard; } textureAtomicAdd(t, uv.xy, u32(dpdx(f))); }";
    compile_shader(&source).assert_in_order(&["DPdx", "Load %is_active", "AtomicIAdd"]);
}
