// options: unchecked
// An arm that is empty or only an exit has no block, and a loop's test stands in its header.
@group(0) @binding(0) var<storage, read_write> n: i32;

@compute @workgroup_size(1)
fn main() {
    while n < 100 {
        if n == 7 { break; }
        if n == 8 { continue; }
        if n > 9 { n = 1; }
        switch n {
            case -1, -2: { n = 3; }
            case -4: {}
            default: { n = 5; }
        }
    }
    loop {
        continuing {
            n--;
            break if n < 0;
        }
    }
}
