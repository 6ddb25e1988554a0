override radius: u32;
@fragment fn main() { _ = radius; }
