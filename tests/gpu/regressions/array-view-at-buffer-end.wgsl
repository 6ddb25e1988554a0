// expect: error
// A view at offset 16 of a 16-byte buffer cannot contain one element, whatever its size.
@group(0) @binding(0) var<storage, read_write> data: buffer<16>;
@compute @workgroup_size(1) fn main() { var size = 4u; _ = bufferArrayView<array<u32>>(&data, 16, size); }
