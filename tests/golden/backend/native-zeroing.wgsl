// options: 1.6 zero_workgroup_memory
// Only `OpConstantNull` may initialize workgroup memory, even for a scalar.
var<workgroup> flag: u32;
@group(0) @binding(0) var<storage, read_write> seen: u32;

@compute @workgroup_size(1)
fn main() {
    seen = flag;
}
