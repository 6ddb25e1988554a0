const a = true ? 1 : 2;
const b = "text";
const c = ${size};
const d = 1 \ 2;
const e = 1;
const f = 1 − 2;
