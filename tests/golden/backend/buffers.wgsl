// options: unchecked
// Layout and access decorations. An atomic is its scalar, with the scope of its address space.
struct Scene { transforms: array<mat4x4f, 2>, scale: f32 }
struct Totals { count: atomic<u32>, values: array<f32> }

@group(0) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(2) var<storage, read_write> totals: Totals;
var<immediate> bias: f32;
var<workgroup> lowest: atomic<i32>;

@compute @workgroup_size(8, 4)
fn main() {
    atomicMin(&lowest, -1);
    workgroupBarrier();
    let old = atomicCompareExchangeWeak(&totals.count, 1, arrayLength(&totals.values));
    totals.values[old.old_value] = scene.transforms[1][2].x + bias;
}
