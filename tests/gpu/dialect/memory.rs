//! Memory attributes, `subgroupBarrier` and `debugPrintf`.

use testkit::gpu::wgpu::Features;

use super::{Builds, declare_buffers};

#[test]
fn coherent_and_volatile_writes_are_visible_after_a_barrier() {
    let attributes = [
        ("@coherent", "Coherent", Features::MEMORY_DECORATION_COHERENT),
        ("@volatile", "Volatile", Features::MEMORY_DECORATION_VOLATILE),
    ];
    for (attribute, decoration, features) in attributes {
        let source = format!(
            "{attribute} {}
             @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{
                 out[i] = input[i];
                 storageBarrier();
                 out[4 + i] = out[i] + 10 * out[3 - i];
             }}",
            declare_buffers("u32", "u32")
        );
        Builds::new(source, features)
            .assert_instructions(&[&format!("OpDecorate %out {decoration}")])
            .assert_output(&[1u32, 2, 3, 4], &[1u32, 2, 3, 4, 41, 32, 23, 14]);
    }
}

#[test]
fn a_subgroup_barrier_orders_workgroup_memory() {
    let source = format!(
        "{} var<workgroup> exchange: array<u32, 64>;
         @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{
             exchange[i] = input[i];
             subgroupBarrier();
             let neighbor = subgroupShuffleXor(i, 1u);
             out[i] = 1 + exchange[neighbor] - input[neighbor];
         }}",
        declare_buffers("u32", "u32")
    );
    let input: Vec<u32> = (100..164).collect();
    Builds::new(source, Features::SUBGROUP | Features::SUBGROUP_BARRIER)
        .assert_instructions(&["OpControlBarrier %uint_3"])
        .assert_output(&input, &[1u32; 64]);
}

/// A driver ignores the instruction, which only a validation layer executes.
#[test]
fn debug_printf_evaluates_its_arguments() {
    let source = format!(
        r#"enable wgpu_debug_printf; {}
        fn increment() -> u32 {{ out[0] += input[0]; return out[0]; }}
        @compute @workgroup_size(1) fn main() {{ debugPrintf("%u, then %u", increment(), increment()); }}"#,
        declare_buffers("u32", "u32")
    );
    Builds::new(source, Features::DEBUG_PRINTF)
        .assert_instructions(&["\"NonSemantic.DebugPrintf\"", "OpString \"%u, then %u\""])
        .assert_output(&[3u32], &[6u32]);
}
