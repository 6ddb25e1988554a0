struct Range {
    start: u32,
    @align(16) end: u32,
}

fn measure(range: Range) -> u32 {
    let length = range.end - range.start;
    var doubled = length;
    doubled *= 2;
    return doubled;
}
