/// The sum of the integers from 0 to `n`.
fn triangular(n: u32) -> u32 {
    return n * (n + 1) / 2;
}
