var<private> seed: i32;

fn main() {
    var x = seed;
    x *= 2;
    x *= 2;
    x *= 2;
    x *= 2;
    x *= 2;
    x *= 2;
    if x == 0 {
        workgroupBarrier();
    }
}
