fn f(a: i32) {
    else {}
    a + 1;
    a;
    1 = a;
    ++a;
    let b;
    let mut c = 1;
    if a = 1 {}
    if (a == 1) return;
    do {} while (true);
    case 1 {}
    @diagnostic(off, derivative_uniformity) let d = 1;
    struct S { a: i32 }
}
