struct Counters { hits: array<atomic<u32>, 4> }
@group(0) @binding(0) var<storage, read_write> counters: Counters;
var<workgroup> total: atomic<i32>;

fn f(p: ptr<workgroup, atomic<i32>>, index: u32) {
    total += 2;
    total -= 2;
    counters.hits[index] &= 0xffu;
    counters.hits[index] |= 1u << index;
    *p ^= 1;
    total++;
    (*p)--;
    p += 1;
    total *= 2;
    total <<= 1;
    total = 0;
    total = total + 1;
}
