fn after_return() -> i32 {
    return 1;
    let unused = 2;
    return unused;
    return 3;
}

fn after_branches(flag: bool) {
    loop {
        if flag {
            break;
        } else {
            continue;
        }
        while flag {
            _ = flag;
        }
    }
}
