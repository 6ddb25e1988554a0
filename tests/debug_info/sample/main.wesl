import package::geometry::{Range, measure};

@group(0) @binding(0) var<storage, read_write> output: array<u32, 4>;
var<private> call_count: u32;

fn increment(counter: ptr<function, u32>) {
    *counter += 1;
}

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) index: u32) {
    let base = index + 7;
    let unused = base * 3;
    var overwritten = 1u;
    overwritten = 2;
    overwritten = 3;
    var total = 0u;
    for (var i = 0u; i < 3; i++) {
        let base = i * 10; /* { */
        if i == 1 {
            total += 100;
        } else {
            total += base;
        }
    }
    let table = array(base, 5, 6);
    var copy = table;
    let size = measure(Range(base, total));
    var counter = size;
    increment(&counter);
    call_count = 1;
    output = array(total, size, counter, copy[index + 1]);
}
