fn last_statement(alpha: f32) -> vec4f {
    if alpha > 0.5 { return vec4f(alpha); }
    discard;
}

fn in_else(alpha: f32) -> f32 {
    if alpha > 0.5 { return alpha; } else { discard; }
}

fn in_switch(mode: u32) -> u32 {
    switch mode {
        case 0 { return 1; }
        default { discard; break; }
    }
}

fn unrelated(alpha: f32) -> f32 {
    if alpha < 0.1 { discard; }
    if alpha > 0.5 { return alpha; }
}
