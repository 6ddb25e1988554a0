@group(0) @binding(0) var<storage, read_write> small: buffer<16>;
@group(0) @binding(1) var<storage, read_write> unsized_data: buffer;

fn clear_vector(p: ptr<storage, buffer, read_write>) {
    *bufferView<vec4f>(p, 16) = vec4f();
}

fn f(size: u32) {
    clear_vector(&small);
    _ = bufferArrayView<array<u32>>(&small, 16, size);
    _ = bufferView<vec4u>(&unsized_data, 4294967280u);
}
