// options: debug_lines unchecked
@group(0) @binding(0) var<storage, read_write> n: u32;

@compute @workgroup_size(1)
fn main() {
    while n > 1 {
        switch n % 2 {
            case 0 { n /= 2; }
            default { n = 3 * n + 1; } // "odd"
        }
    }
}
