// expect: compiles
// reflection has: "min_size": 4\b
// The variable is an array of 4-byte words. In a 2-byte binding OpArrayLength would be 0, and the
// index clamp would wrap.
enable f16;
@group(0) @binding(0) var<storage, read_write> data: buffer;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
    *bufferView<f16>(&data, id.x) = 1;
}
