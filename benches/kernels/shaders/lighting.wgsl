// Forward shading of a textured surface by an array of point lights, with a GGX specular term.

struct Light { position: vec3f, range: f32, color: vec3f, intensity: f32 }

struct Scene {
    camera_position: vec3f,
    light_count: u32,
    lights: array<Light, MAX_LIGHTS>,
}

struct Surface { position: vec3f, normal: vec3f, albedo: vec3f, roughness: f32 }

override salt = 1u;

const MAX_LIGHTS = 64u;
const PI = 3.14159265;

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var albedo_texture: texture_2d<f32>;
@group(0) @binding(2) var normal_texture: texture_2d<f32>;
@group(0) @binding(3) var linear_sampler: sampler;

fn compute_specular(n_dot_h: f32, n_dot_l: f32, n_dot_v: f32, roughness: f32) -> f32 {
    let alpha = roughness * roughness;
    let denominator = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
    let distribution = alpha * alpha / (PI * denominator * denominator);
    return distribution * 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
}

fn shade_light(light: Light, surface: Surface, view: vec3f) -> vec3f {
    let to_light = light.position - surface.position;
    let direction = normalize(to_light);
    let halfway = normalize(direction + view);
    let n_dot_l = saturate(dot(surface.normal, direction));
    let n_dot_v = max(dot(surface.normal, view), 0.01);
    let n_dot_h = saturate(dot(surface.normal, halfway));

    let fresnel = 0.04 + 0.96 * pow(max(1.0 - dot(halfway, view), 0.001), 5.0);
    let specular = fresnel * compute_specular(n_dot_h, n_dot_l, n_dot_v, surface.roughness);
    let falloff = saturate(1.0 - length(to_light) / light.range);
    let radiance = light.color * light.intensity * falloff * falloff;
    return (surface.albedo / PI + specular) * radiance * n_dot_l;
}

@fragment
fn main(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let albedo = textureSample(albedo_texture, linear_sampler, uv);
    let bump = textureSample(normal_texture, linear_sampler, uv).xy - 0.5;

    var surface: Surface;
    surface.position = vec3f(uv * 16.0, position.z * f32(salt));
    surface.normal = normalize(vec3f(bump, 1.0));
    surface.albedo = albedo.rgb;
    surface.roughness = mix(0.5, 1.0, albedo.a);
    let view = normalize(scene.camera_position - surface.position);

    var color = 0.03 * surface.albedo;
    for (var i = 0u; i < scene.light_count; i++) {
        let light = scene.lights[i];
        if (distance(light.position, surface.position) > light.range) {
            continue;
        }
        color += shade_light(light, surface, view);
    }
    return vec4f(color / (color + 1.0), 1.0);
}
