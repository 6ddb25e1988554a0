const itself = itself + 1;

struct Node { next: Links }
alias Links = array<Node, 2>;

fn even(n: u32) -> bool { return n == 0 || odd(n - 1); }
fn odd(n: u32) -> bool { return n != 0 && even(n - 1); }

// A long cycle is cut short.
const a = b; const b = c; const c = d; const d = e; const e = f;
const f = g; const g = h; const h = i; const i = j; const j = a;
