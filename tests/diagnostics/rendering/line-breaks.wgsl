// A form feed, a lone carriage return and a line separator each end a line.const a = 1;const b = 2; const c: bool = a;
