const a = acos(2);
const b = acosh(0.5);
const c = atanh(1f);
const d = log(0);
const e = sqrt(-1);
const f = pow(-2, 2);
const g = normalize(vec3f());
