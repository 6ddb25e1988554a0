var<private> id: u32;
@group(0) @binding(0) var<uniform> limit: u32;
@group(0) @binding(1) var t: texture_2d<f32>;
@group(0) @binding(2) var s: sampler;

fn synchronize() { workgroupBarrier(); }

fn after_return() {
    if id >= 100 {
        return;
    }
    workgroupBarrier();
}

fn after_break() {
    loop {
        synchronize();
        if id >= 100 {
            break;
        }
    }
}

fn after_continue() {
    for (var i = 0u; i < limit; i++) {
        switch id {
            case 0 { break; }
            default { continue; }
        }
        _ = textureSample(t, s, vec2f());
    }
}

fn return_after_break() {
    loop {
        if id == 0 { break; }
        if limit == 0 { return; }
    }
    storageBarrier();
}

fn loop_condition() {
    for (var i = 0u; i < id; i++) {
        workgroupBarrier();
    }
}

fn inside_branch() {
    if id == 0 {
        workgroupBarrier();
        return;
    }
}
