// wgslc --features none
enable f16;
requires linear_indexing;

@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, read>;
@group(0) @binding(1) var<storage> bytes: buffer;

fn clear(p: ptr<workgroup, u32>) {}
fn bump(p: ptr<function, f32>) {}

fn f(s: sampler, p: ptr<function, vec2f>) {
    let copy = s;
    _ = p.x;
    var a: array<f32, 2>;
    bump(&a[0]);
    (*p).yx = vec2f();
    _ = subgroupElect();
}

@fragment fn depth() -> @builtin(frag_depth, less) f32 { return 0; }
