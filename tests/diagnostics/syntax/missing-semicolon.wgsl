fn main() {
    let a = 1
    let c: bool = a;
}

const d = 2 3;
