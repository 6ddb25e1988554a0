enable f16;

const largest: f32 = 3.4028235e38;
const lowest = vec2f(0, -3.4028235e38);
const suffixed = -3.4028235e38f;
const half = 65505h;
const lowest_half = f16(-65505);

fn f(x: f32) -> f16 {
    var distance = 3.402823467e38;
    _ = min(x, 3.4028235e38);
    _ = quantizeToF16(-65520f);
    _ = pack2x16float(vec2(65520f));
    return 65536.0;
}

// The suggested literals are the limits.
const_assert f32(3.4028234e38) == 0x1.fffffep+127 && bitcast<u32>(f32(0x1.fffffep+127)) == 0x7f7fffff;
const_assert f16(65504.0) == 0x1.ffcp+15 && bitcast<u32>(vec2h(0x1.ffcp+15, 0)) == 0x7bff;
