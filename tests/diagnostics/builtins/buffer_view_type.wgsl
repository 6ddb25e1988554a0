@group(0) @binding(0) var<storage, read_write> bytes: buffer;

fn f() {
    _ = bufferView<bool>(&bytes, 0);
    _ = bufferView<atomic<u32>>(&bytes, 0);
    _ = bufferArrayView<vec4f>(&bytes, 0, 16);
}
