// options: optimize
// Variables become values, also a private one and one that is passed by pointer to an inlined
// function. One that is indexed at run time stays in memory.
@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;
var<private> total = 1u;

fn increment(counter: ptr<function, u32>) { *counter += 1; }

@compute @workgroup_size(1) fn main() {
    var count = data[0];
    increment(&count);
    var table = array(count, 5);
    table[data[1]] = total;
    total += table[0];
    data[2] = total;
}
