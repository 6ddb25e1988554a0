//! The Vulkan memory model. Scope 2 is `Workgroup`, and scope 5 is `QueueFamily`.

use wgslc::{Options, SpirvVersion};

use crate::capabilities::assert_capabilities;
use crate::{Listing, compile_kernel, compile_kernel_with, compile_shader_with, wgpu};

const VISIBLE: &str = "MakePointerVisible|NonPrivatePointer";
const AVAILABLE: &str = "MakePointerAvailable|NonPrivatePointer";

fn get_options() -> Options {
    crate::configure_device(|device| device.vulkan_memory_model = true)
}

/// The number of `op` instructions that have `operand_count` operands, and so no optional one.
fn count_plain(listing: &Listing, op: &str, operand_count: usize) -> usize {
    listing.find_all(op).filter(|instruction| instruction.operands.len() == operand_count).count()
}

#[test]
fn the_model_is_declared_only_on_request() {
    const BODY: &str = "out[0] = u; storageBarrier();";
    let default = compile_kernel("", BODY);
    default.assert_contains("MemoryModel GLSL450").assert_contains("Decorate %out Coherent");
    assert_eq!(count_plain(&default, "Store", 2), 1);
    for (version, extension_count) in [(SpirvVersion::V1_4, 1), (SpirvVersion::V1_5, 0)] {
        let listing = compile_kernel_with(&Options { version, ..get_options() }, "", BODY);
        listing
            .assert_contains("MemoryModel Vulkan")
            .assert_absent("Decorate Coherent")
            .assert_count(extension_count, "Extension \"SPV_KHR_vulkan_memory_model\"");
        assert_capabilities(&listing, "VulkanMemoryModel");
    }
}

#[test]
fn only_accesses_to_shared_memory_are_non_private() {
    let declarations = "var<workgroup> tile: array<u32, 4>; var<private> own: array<u32, 4>;
        fn copy(p: ptr<storage, u32, read_write>) { *p = tile[v]; }";
    let body = "own[u] = out[1]; tile[u] = own[v]; copy(&out[w]); storageBarrier();";
    for optimize in [false, true] {
        let mut options = Options { optimize, ..get_options() };
        options.safety.workgroup_zeroing = false;
        let listing = compile_kernel_with(&options, declarations, body);
        listing
            .assert_count(2, &format!("Load {VISIBLE} %uint_2"))
            .assert_count(2, &format!("Store {AVAILABLE} %uint_2"));
        assert_eq!(count_plain(&listing, "Load", 2), listing.count("Load") - 2);
        assert_eq!(count_plain(&listing, "Store", 2), listing.count("Store") - 2);
    }
}

#[test]
fn workgroup_zeroing_is_available_before_its_barrier() {
    compile_kernel_with(&get_options(), "var<workgroup> x: u32;", "out[0] = x;").assert_in_order(
        &[
            &format!("Store %x {AVAILABLE} %uint_2"),
            "ControlBarrier %uint_2 %uint_2 %uint_264",
            &format!("Load %x {VISIBLE} %uint_2"),
        ],
    );
}

#[test]
fn only_writable_textures_have_non_private_texels() {
    let source = "@group(0) @binding(0) var both: texture_storage_2d<r32uint, read_write>;
        @group(0) @binding(1) var input: texture_storage_2d<r32uint, read>;
        @group(0) @binding(2) var output: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(2) fn main() {
            textureStore(both, uv.xy, textureLoad(input, uv.xy));
            textureBarrier();
            textureStore(output, uv.xy, textureLoad(both, vv.xy));
        }";
    let listing = compile_shader_with(&get_options(), source);
    listing
        .assert_absent("Decorate Coherent")
        .assert_count(1, "ImageRead MakeTexelVisible|NonPrivateTexel %uint_2")
        .assert_count(2, "ImageWrite MakeTexelAvailable|NonPrivateTexel %uint_2");
    assert_eq!(
        [count_plain(&listing, "ImageRead", 3), count_plain(&listing, "ImageWrite", 3)],
        [1, 0]
    );
}

#[test]
fn no_atomic_has_device_scope() {
    let declarations = "@group(0) @binding(0) var<storage, read_write> a: atomic<u32>;
        @group(0) @binding(1) var t: texture_storage_2d<r32uint, atomic>;
        var<workgroup> b: atomic<u32>;";
    let body = "atomicAdd(&a, u); atomicOr(&b, u); textureAtomicMax(t, uv.xy, u);";
    wgpu::compile_kernel_with(&get_options(), declarations, body)
        .assert_computes("AtomicIAdd(a, 5, 0, u)")
        .assert_computes("AtomicOr(b, 2, 0, u)")
        .assert_computes("AtomicUMax(_, 5, 0, u)");
}

#[test]
fn memory_attributes_become_operands() {
    let declarations = "struct S { plain: u32, counter: atomic<u32> }
        @volatile @group(0) @binding(0) var<storage, read_write> x: S;
        @coherent @group(0) @binding(1) var<storage> y: i32;";
    let body = "x.plain += u32(y); atomicCompareExchangeWeak(&x.counter, u, v);";
    wgpu::compile_kernel_with(&get_options(), declarations, body)
        .assert_absent("Decorate Volatile")
        .assert_absent("Decorate Coherent")
        .assert_contains(&format!("Load %int {VISIBLE} %uint_5"))
        .assert_contains(&format!("Load %uint Volatile|{VISIBLE} %uint_5"))
        .assert_contains(&format!("Store Volatile|{AVAILABLE} %uint_5"))
        .assert_computes("AtomicCompareExchange(x, 5, 32768, 32768, v, u)");
}

#[test]
fn subgroup_inputs_of_ray_tracing_stages_are_volatile_in_both_models() {
    let source = "@ray_generation fn main() { out[0] = subgroupShuffle(u, v); }";
    wgpu::compile_shader_with(&Options::default(), source)
        .assert_contains("Decorate %subgroup_size Volatile");
    wgpu::compile_shader_with(&get_options(), source)
        .assert_absent("Decorate Volatile")
        .assert_contains("Load %subgroup_size Volatile");
}

#[test]
fn a_barrier_makes_the_task_payload_available_and_visible() {
    let source = "var<task_payload> payload: u32;
        @task @payload(payload) @workgroup_size(2)
        fn main() -> @builtin(mesh_task_size) vec3u { payload += u; return vec3u(1); }";
    // AcquireRelease, WorkgroupMemory, MakeAvailable and MakeVisible.
    let barrier = format!("ControlBarrier %uint_{}", 0x8 | 0x100 | 0x2000 | 0x4000);
    let listing = wgpu::compile_shader_with(&get_options(), source);
    listing.assert_contains(&barrier).assert_count(listing.count("ControlBarrier"), &barrier);
}
