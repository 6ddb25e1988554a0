// expect: error
// message has: help.*vec4
// The help must suggest extending the vector to 4 components.
@group(0) @binding(0) var<uniform> transform: mat4x4f;
@vertex fn main(@location(0) position: vec3f) -> @builtin(position) vec4f { return transform * position; }
