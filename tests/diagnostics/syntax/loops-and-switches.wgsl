fn f(a: i32) {
    loop { break if true; }
    loop { continuing { break if true; } _ = a; }
    while true { continuing {} }
    switch a {}
    switch a { 1 {} }
}
