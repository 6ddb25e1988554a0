struct Particles { count: atomic<u32>, items: array<vec4f> }
@group(0) @binding(0) var<storage, read_write> particles: Particles;
@group(0) @binding(1) var<storage> bytes: buffer;
var<workgroup> counter: atomic<u32>;

fn increment(amount: u32, p: ptr<workgroup, atomic<u32>>) {
    atomicAdd(*p, amount);
}

fn clear(p: ptr<function, f32>) {
    clear_all(particles.items);
}

fn clear_all(items: ptr<storage, array<vec4f>, read_write>) {}

fn f(p: ptr<function, f32>) {
    atomicAdd(counter, 1);
    _ = atomicLoad(particles.count);
    _ = workgroupUniformLoad(counter);
    _ = arrayLength(particles.items);
    _ = bufferView<u32>(bytes, 0);
    increment(1, counter);
    increment(counter, &counter);
    atomicAdd(&particles.count, counter);
    var x = 1.0;
    clear(x);
    clear(*p);
}
