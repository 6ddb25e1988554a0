var<private> total: i32;

fn copy(to: ptr<function, i32>, source: ptr<function, i32>) { *to = *source; }
fn read_total() -> i32 { return total; }
fn store_total(to: ptr<private, i32>) { *to = read_total(); }

fn main() {
    var pair = array(1, 2);
    let second = &pair[1];
    copy(&pair[0], second);
    store_total(&total);
}
