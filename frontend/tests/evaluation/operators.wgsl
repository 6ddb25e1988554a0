// Operators and conversions at the limits of their types.
enable f16;

const_assert 2147483647i + 1 == -2147483648 && 0u - 1 == 0xffffffff && 0xffffffffu * 0xffffffffu == 1;
const_assert -i32(-2147483648) == -2147483648 && ~0u == 0xffffffff && ~0 == -1;
const_assert -7 / 2 == -3 && -7i % 2 == -1 && 7 % -2 == 1 && -7.5 % 2 == -1.5;
const_assert (1 << 62) == 0x4000000000000000 && (0 << 99) == 0 && (-1i << 31) == -2147483648;
const_assert (-8 >> 99) == -1 && (-8i >> 1) == -4 && (0x80000000u >> 31) == 1;
const_assert (6 & 3) == 2 && (6 | 3) == 7 && (6 ^ 3) == 5 && (true | false) && !(true & false);
const_assert (-1i < 0i) && (0xffffffffu > 0u) && -0.0 == 0.0 && true != false;

// Each float type rounds after every operation.
const_assert 16777216f + 1 == 16777216 && 2048h + 1 == 2048 && 16777216.0 + 1 == 16777217;
const_assert f16(2049.0000000001) == 2050;

const_assert all(10 - vec2(1, 2) == vec2(9, 8)) && all(vec2(7, 9) % 4 == vec2(3, 1));
const M = mat2x3(1, 2, 3, 4, 5, 6);
const_assert all(M * vec2(1, 10) == vec3(41, 52, 63)) && all(vec3(1, 10, 100) * M == vec2(321, 654));
const_assert all((M * mat3x2(1, 0, 0, 1, 1, 1))[2] == vec3(5, 7, 9));
const_assert all((2 * M - M)[1] == vec3(4, 5, 6));
const_assert all(vec4(vec2(1, 2), 3, 4).wzx == vec3(4, 3, 1)) && array<vec2f, 3>()[2].y == 0;

// A float saturates at the largest integer that both types represent.
const_assert i32(1e20f) == 2147483520 && u32(1e20f) == 4294967040 && i32(-1e20f) == -2147483648;
const_assert i32(1e20) == 2147483647 && u32(-1.5) == 0 && i32(-3.9h) == -3;
const_assert u32(-1i) == 0xffffffff && i32(0xffffffffu) == -1 && f32(true) == 1 && !bool(-0.0) && bool(2u);

const PAIRS: array<array<f16, 2>, 1> = array(array(1, 2));
const_assert PAIRS[0][1] == 2h;
