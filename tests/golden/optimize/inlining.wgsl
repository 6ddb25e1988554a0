// options: optimize
// A function that is called once is inlined, and its early return becomes a break to a phi. One
// that is called twice is inlined too if it is smaller than its calls.
@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;

fn take_once(limit: u32) -> u32 {
    if data[0] > limit {
        data[0] = 0;
        return limit;
    }
    return data[1];
}

fn double(value: u32) -> u32 { return value * 2; }

@compute @workgroup_size(1) fn main() {
    data[2] = double(take_once(7));
    data[3] = double(data[3]);
}
