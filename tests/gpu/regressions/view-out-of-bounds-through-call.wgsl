// expect: error
// The view ends at byte 32 of a 16-byte buffer, whose size is known at the call site.
@group(0) @binding(0) var<storage, read_write> data: buffer<16>;
fn clear_vector(p: ptr<storage, buffer, read_write>) { *bufferView<vec4f>(p, 16) = vec4f(); }
@compute @workgroup_size(1) fn main() { clear_vector(&data); }
