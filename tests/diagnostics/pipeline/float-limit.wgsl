enable f16;
override scale = 65520f;

@compute @workgroup_size(1) fn main() {
    var half = f16(scale);
}
