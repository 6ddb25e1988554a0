// options: optimize
// Phis at a loop's header, its continuing block and its exit, and after a switch. A variable that
// the loop does not change gets none.
@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;

@compute @workgroup_size(1) fn main() {
    var sum = 0u;
    var step = data[0];
    for (var i = 0u; i < 4; i++) {
        if data[i] == 0 { continue; }
        sum += step;
        if sum > 100 { break; }
    }
    switch sum {
        case 1 { step = 2; }
        case 2 { data[1] = 0; }
        default { step = sum; }
    }
    data[0] = step;
}
