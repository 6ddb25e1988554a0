// wgslc --entry-point mian
// wgslc --override raduis=1
// wgslc --override radius=-1
// wgslc --entry-point main
@id(7) override radius: u32;
@fragment fn main() { _ = radius; }
