// options: optimize
// Short pure arms become a select. An arm with a store keeps its branch, and gets a phi.
@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;

@compute @workgroup_size(1) fn main() {
    let input = data[0];
    var result = 0u;
    if input > 3 { result = input * 2; } else { result = input + 1; }
    if input == 9 {
        data[1] = result;
        result = 1;
    }
    data[2] = result;
}
