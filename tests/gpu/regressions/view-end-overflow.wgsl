// expect: error
// The offset plus the size of the view overflows u32.
@group(0) @binding(0) var<storage, read_write> data: buffer;
@compute @workgroup_size(1) fn main() { _ = bufferView<vec4u>(&data, 4294967280u); }
