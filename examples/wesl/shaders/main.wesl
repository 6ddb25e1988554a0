import package::math::series::triangular;
@if(JITTER) import random::lcg;

@group(0) @binding(0) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) index: u32) {
    results[index] = triangular(index);
    @if(JITTER) {
        results[index] += lcg::next(index) % 4;
    }
}
