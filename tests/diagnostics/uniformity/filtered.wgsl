diagnostic(warning, derivative_uniformity);

fn is_edge(x: f32) -> bool {
    return dpdx(x) > 1 && dpdy(x) > 1;
}
