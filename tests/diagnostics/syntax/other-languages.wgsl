layout(location = 0) in vec3 position;
static const float pi = 3.14;
const int count = 4;
struct Light { float3 color; }
vec3 shade(vec3 normal) { return normal; }
fn f(float x) {}
fn g() {
    float x = 1.0;
    vec3<f32> y;
}
