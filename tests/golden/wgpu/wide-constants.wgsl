enable wgpu_f64; enable wgpu_int16; enable wgpu_debug_printf;
struct S { a: array<f64, 6>, b: array<i64,3>, c: array<u64,2>, d: array<i16,2>, e: u16 }
@group(0) @binding(0) var<storage, read_write> s: S;
override o: f64 = 2.5lf; override p: i16 = i16(-3);
@compute @workgroup_size(1) fn main() {
 s.a[0] = 1e-310lf; s.a[1] = -1.7976931348623157e308lf; s.a[2]=0.1lf; s.a[3]=bitcast<f64>(0x7ff0000000000000lu); s.a[4]=o;
 s.b[0] = i64(-9223372036854775807-1); s.b[1]=-1li; s.c[0]=18446744073709551615lu; s.d[0]=i16(-32768); s.d[1]=p; s.e=u16(65535);
 debugPrintf("a %u é", u32(s.e)); debugPrintf("");
}
