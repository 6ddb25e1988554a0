struct Range { first: u32, count: u32 }

@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<uniform> range: Range;

@compute @workgroup_size(64)
fn double_all(@builtin(global_invocation_id) id: vec3u) {
    if id.x < range.count {
        values[range.first + id.x] *= 2;
    }
}
