fn conditions(i: i32, v: vec2f) {
    if i { }
    while v < v { }
}

fn switches(i: i32, x: f32) {
    switch x { default {} }
    switch i { case 1 {} }
    switch i { default {} case 1, default {} }
    switch i { case 1, 2 {} case 1 + 1, default {} }
    switch i { case 1u, i, default {} }
}

fn strays() {
    break;
    continue;
}

fn loops(flag: bool) {
    loop { continuing { if flag { break; } } }
    loop { continuing { continue; break if flag; } }
    loop {
        if flag { continue; }
        let done = !flag;
        continuing { break if done; }
    }
    loop { continuing { return; } }
}

fn endless() {
    for (var i = 0; ; i++) {
        _ = i;
    }
    return;
}
