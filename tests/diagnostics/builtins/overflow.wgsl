const too_large = u32(4294967296);
const product = 1e30f * 1e30f;
const shifted = 1i << 31;
const quotient = 1.0 / 0.0;
const power = exp(100f);
const far = length(vec2(3e38f, 3e38f));
