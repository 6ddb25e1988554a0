@group(0) @binding(0) var<storage> bytes: buffer<64>;

fn f() {
    _ = bufferView<u32>(&bytes, -4);
    _ = bufferView<vec4f>(&bytes, 8);
    _ = bufferView<vec4f>(&bytes, 64);
    _ = bufferArrayView<array<vec4f>>(&bytes, 0, 8);
    _ = bufferArrayView<array<vec4f>>(&bytes, 0, 24);
}
