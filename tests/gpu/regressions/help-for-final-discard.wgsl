// expect: error
// message has: (help|note).*`discard`
// `discard` does not terminate the function, so a `return` is still required.
@fragment
fn main(@location(0) color: vec4f) -> @location(0) vec4f {
  if color.a > 0.5 { return color; }
  discard;
}
