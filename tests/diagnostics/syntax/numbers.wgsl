const a = 012;
const b = 0x;
const c = 1.0u;
const d = 4294967296u;
const e = 9223372036854775808;
const f = 1e39f;
const g = 0x1.000001p0f;
