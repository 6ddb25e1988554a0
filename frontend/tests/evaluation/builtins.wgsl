// The value of every const builtin.
enable f16;

const PI = 3.141592653589793;
const CLOSE = 1e-12;

const_assert all(vec2(true, true)) && !all(vec2(true, false)) && all(true);
const_assert any(vec2(false, true)) && !any(vec2<bool>()) && !any(false);
const_assert select(1, 2, true) == 2 && all(select(vec2(1, 2), vec2(3, 4), false) == vec2(1, 2));
const_assert all(select(vec2(1, 2), vec2(3, 4), vec2(true, false)) == vec2(3, 2));

const_assert bitcast<u32>(1f) == 0x3f800000 && bitcast<u32>(-1i) == 0xffffffff;
const_assert bitcast<u32>(0xffffffff) == 0xffffffff && bitcast<f32>(0x40000000) == 2;
const_assert bitcast<u32>(-1) == 0xffffffff && all(bitcast<vec2u>(vec2(1, -2)) == vec2(1, 0xfffffffe));
const_assert bitcast<u32>(vec2(1h, -2h)) == 0xc0003c00;
const_assert all(bitcast<vec4h>(vec2(0xc0003c00u, 0x4000)) == vec4(1, -2, 2, 0));

const_assert abs(-3) == 3 && abs(-1.5h) == 1.5 && abs(i32(-2147483648)) == -2147483648;
const_assert all(sign(vec3(-7, 0, 7)) == vec3(-1, 0, 1)) && all(sign(vec3(-.5, 0, 2)) == vec3(-1, 0, 1));
const_assert min(1u, 0xffffffffu) == 1 && max(-1i, 1i) == 1 && min(-.5, .5) == -.5;
const_assert all(clamp(vec3(0, 2, 9), vec3(1), vec3(3)) == vec3(1, 2, 3));
const_assert all(saturate(vec3(-1, .5, 2)) == vec3(0, .5, 1));
const_assert ceil(-1.5) == -1 && floor(-1.5) == -2 && trunc(-1.5) == -1 && fract(-1.25) == .75;
const_assert all(round(vec4(.5, 1.5, 2.5, -2.6)) == vec4(0, 2, 2, -3));
const_assert step(1, 1) == 1 && step(1, .5) == 0;
const_assert smoothstep(0, 4, 1) == .15625 && smoothstep(4, 0, 1) == .84375 && smoothstep(0, 1, 9) == 1;
const_assert fma(2, 3, 4) == 10 && all(mix(vec2(0, 4), vec2(8, 0), .25) == vec2(2, 3));

const_assert abs(sin(PI / 6) - .5) < CLOSE && abs(asin(.5) - PI / 6) < CLOSE;
const_assert abs(cos(PI / 3) - .5) < CLOSE && abs(acos(.5) - PI / 3) < CLOSE;
const_assert abs(tan(PI / 4) - 1) < CLOSE && abs(atan(1) - PI / 4) < CLOSE;
const_assert abs(atan2(1, -1) - PI * .75) < CLOSE;
const_assert abs(sinh(log(2)) - .75) < CLOSE && abs(asinh(.75) - log(2)) < CLOSE;
const_assert abs(cosh(log(2)) - 1.25) < CLOSE && abs(acosh(1.25) - log(2)) < CLOSE;
const_assert abs(tanh(log(2)) - .6) < CLOSE && abs(atanh(.6) - log(2)) < CLOSE;
const_assert abs(degrees(PI) - 180) < CLOSE && abs(radians(90) - PI / 2) < CLOSE;
const_assert abs(exp(1) - 2.718281828459045) < CLOSE && exp2(-2) == .25 && log2(32) == 5;
const_assert pow(4, 1.5) == 8 && pow(0, 2) == 0 && sqrt(6.25) == 2.5 && inverseSqrt(4) == .5;

const_assert frexp(12).fract == .75 && frexp(12h).exp == 4 && all(frexp(vec2(0, -.25)).exp == vec2(0, -1));
const_assert modf(-2.25).fract == -.25 && all(modf(vec2f(1.5, -3.5)).whole == vec2(1, -3));
const_assert ldexp(.75, 4) == 12 && ldexp(.5f, 128) == 0x1p127 && ldexp(1, -0x7fffffffffff) == 0;
const_assert ldexp(1, 511i) == 0x1p511;
const_assert quantizeToF16(1.0001) == 1 && quantizeToF16(2049.01) == 2050;

const_assert dot(vec3(1, 2, 3), vec3(4, 5, 6)) == 32 && dot(vec2(0x80000000u, 1), vec2(2, 3)) == 3;
const_assert all(cross(vec3(1, 2, 3), vec3(4, 5, 6)) == vec3(-3, 6, -3));
const_assert length(vec2(3, 4)) == 5 && length(-1e300) == 1e300 && distance(vec2(1, 1), vec2(4, 5)) == 5;
const_assert all(normalize(vec2(0, -2)) == vec2(0, -1));
const_assert all(faceForward(vec2(1, 2), vec2(1, 0), vec2(-1, 0)) == vec2(1, 2));
const_assert all(faceForward(vec2(1, 2), vec2(1, 0), vec2(0, 1)) == vec2(-1, -2));
const_assert all(reflect(vec2(1, -1), vec2(0, 1)) == vec2(1, 1));
const_assert distance(refract(vec2(.8, -.6), vec2(0, 1), .75), vec2(.6, -.8)) < CLOSE;
const_assert all(refract(vec2(.8, -.6), vec2(0, 1), 2) == vec2());
const_assert determinant(mat2x2(1, 2, 3, 4)) == -2 && determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)) == 18;
const_assert determinant(mat4x4(0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 1, 0, 0, 1, 5)) == -114;
const_assert all(transpose(mat2x3(1, 2, 3, 4, 5, 6))[2] == vec2(3, 6));

const_assert countLeadingZeros(0) == 32 && countLeadingZeros(0x100u) == 23;
const_assert countTrailingZeros(0) == 32 && countTrailingZeros(8) == 3 && countOneBits(-2) == 31;
const_assert all(firstLeadingBit(vec4(0, -1, 5, -8)) == vec4(-1, -1, 2, 2));
const_assert firstLeadingBit(0xffffffffu) == 31 && all(firstTrailingBit(vec2(0, 12)) == vec2(-1, 2));
const_assert reverseBits(3u) == 0xc0000000;
const_assert extractBits(0xf0, 4, 4) == -1 && extractBits(0xf0u, 4, 4) == 15;
const_assert extractBits(-5, 0, 32) == -5 && extractBits(-5, 32, 0) == 0;
const_assert insertBits(0xffffu, 0x12, 4, 4) == 0xff2f && insertBits(1, -2, 0, 32) == -2 && insertBits(1, -2, 32, 0) == 1;

const_assert pack4x8snorm(vec4(1, -2, .5, 0)) == 0x0040817f && pack4x8unorm(vec4(2, -1, .5, 0)) == 0x008000ff;
const_assert pack2x16snorm(vec2(1, -1)) == 0x80017fff && pack2x16unorm(vec2(.5, 1)) == 0xffff8000;
const_assert pack2x16float(vec2(1, -2)) == 0xc0003c00;
const_assert pack4xI8(vec4(1, -1, 300, 0)) == 0x002cff01 && pack4xU8(vec4(1, 2, 300, 4)) == 0x042c0201;
const_assert pack4xI8Clamp(vec4(1, -300, 300, 0)) == 0x007f8001 && pack4xU8Clamp(vec4(1, 2, 300, 4)) == 0x04ff0201;
const_assert all(unpack4x8snorm(0x0080817f) == vec4(1, -1, -1, 0)) && all(unpack4x8unorm(0x33ff) == vec4(1, .2, 0, 0));
const_assert all(unpack2x16snorm(0x80007fff) == vec2(1, -1)) && all(unpack2x16unorm(0xffff0000) == vec2(0, 1));
const_assert all(unpack2x16float(0xc0003c00) == vec2(1, -2));
const_assert all(unpack4xI8(0x80ff0201) == vec4(1, 2, -1, -128)) && all(unpack4xU8(0x80ff0201) == vec4(1, 2, 255, 128));
const_assert dot4I8Packed(0xff02, 0x0304) == 5 && dot4U8Packed(0xff02, 0x0304) == 773;
