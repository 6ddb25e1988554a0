enable clip_distances, dual_source_blending;

struct Members {
    @builtin(positon) a: vec4f,
    @builtin(position) b: vec3f,
    @builtin(clip_distances) c: array<f32, 9>,
    @builtin(position) @location(0) d: vec4f,
    @builtin(position, less) e: vec4f,
    @builtin(frag_depth, nearer) f: f32,
    @location(1) g: mat2x2f,
    @location(2) @invariant h: f32,
    @interpolate(flat) i: u32,
    @location(3) @interpolate(flat, centroid) j: u32,
    @location(4) @interpolate(curved) k: f32,
    @location(5) l: f32,
    @location(5) m: f32,
}

struct Lonely { @location(0) @blend_src(0) color: vec4f }
struct Uneven { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec3f }
struct Third { @location(0) @blend_src(2) color: vec4f }
