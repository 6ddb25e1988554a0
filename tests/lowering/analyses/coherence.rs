//! A resource is coherent only if a barrier can order its accesses across invocations.

use crate::{compile_kernel, compile_kernel_with, compile_shader, configure_device, wgpu};

const DECLARATIONS: &str = "
    struct Mixed { counter: atomic<u32>, plain: u32 }
    @group(0) @binding(0) var<storage, read_write> unwritten: u32;
    @group(0) @binding(1) var<storage, read_write> counters: array<atomic<u32>>;
    @group(0) @binding(2) var<storage, read_write> mixed: Mixed;
    @group(0) @binding(3) var image: texture_storage_2d<r32uint, read_write>;
    fn store_value(p: ptr<storage, u32, read_write>) { *p = unwritten; }
    fn access_all() {
        store_value(&mixed.plain);
        out[0] = atomicAdd(&counters[u], 1);
        textureStore(image, uv.xy, textureLoad(image, vv.xy));
    }
    fn wait_for_storage() { storageBarrier(); }";

#[test]
fn each_barrier_makes_its_kind_of_resource_coherent() {
    for (barrier, expected) in [
        ("", &[][..]),
        ("workgroupBarrier();", &[]),
        ("wait_for_storage();", &["mixed", "out"]),
        ("textureBarrier();", &["image"]),
        ("subgroupBarrier();", &["image", "mixed", "out"]),
    ] {
        let body = format!("access_all(); {barrier} access_all();");
        let listing = wgpu::compile_kernel_with(&Default::default(), DECLARATIONS, &body);
        listing.assert_count(expected.len(), "Decorate Coherent");
        for name in expected {
            listing.assert_contains(&format!("Decorate %{name} Coherent"));
        }
    }
}

#[test]
fn only_the_barriers_of_an_entry_point_that_uses_the_resource_count() {
    compile_shader(&format!(
        "{DECLARATIONS}
        @compute @workgroup_size(2) fn first() {{ access_all(); }}
        @compute @workgroup_size(2) fn second() {{ out[1] = 1; storageBarrier(); }}"
    ))
    .assert_count(1, "Decorate Coherent")
    .assert_contains("Decorate %out Coherent");
}

#[test]
fn accesses_that_need_no_coherence_have_no_memory_operands() {
    let options = configure_device(|device| device.vulkan_memory_model = true);
    let get_operand_counts = |listing: crate::Listing| {
        ["Load", "Store", "ImageRead", "ImageWrite"]
            .map(|op| listing.find_all(op).map(|inst| inst.operands.len()).max())
    };
    assert_eq!(
        get_operand_counts(compile_kernel_with(&options, DECLARATIONS, "access_all();")),
        get_operand_counts(compile_kernel(DECLARATIONS, "access_all();"))
    );
}

#[test]
fn writable_resources_of_ray_tracing_stages_are_coherent() {
    wgpu::compile_shader_with(&Default::default(), "@ray_generation fn main() { out[0] = u; }")
        .assert_count(1, "Decorate Coherent");
}
