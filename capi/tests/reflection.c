// Checks the reflection structures. The expected numbers are the values of Vulkan's enums.

#include "wgslc.h"

#include "check.h"

enum { VERTEX = 0x1, FRAGMENT = 0x10, COMPUTE = 0x20 };
enum { SAMPLER, COMBINED_IMAGE_SAMPLER, SAMPLED_IMAGE, STORAGE_IMAGE, UNIFORM = 6, STORAGE };
enum { ACCELERATION_STRUCTURE = 1000150000 };

static const char SOURCE[] =
    "enable f16, wgpu_binding_array, wgpu_ray_query;\n"
    "@id(3) override width = 8u;\n"
    "override gain = f16(width);\n"
    "override is_enabled: bool;\n"
    "var<immediate> tint: vec3f;\n"
    "@group(0) @binding(0) var<uniform> scale: vec4f;\n"
    "@group(0) @binding(1) var linear: sampler;\n"
    "@group(0) @binding(2) var layers: binding_array<texture_2d<f32>, 4>;\n"
    "@group(0) @binding(3) var unsized_layers: binding_array<texture_2d<f32>>;\n"
    "@group(1) @binding(0) var video: texture_external;\n"
    "@group(2) @binding(0) var<storage, read_write> data: array<vec2f>;\n"
    "@group(2) @binding(1) var canvas: texture_storage_2d<r32float, write>;\n"
    "@group(2) @binding(2) var scene: acceleration_structure;\n"
    "@group(2) @binding(0) var<uniform> aliased: f32;\n"
    "@group(7) @binding(0) var<uniform> unused: f32;\n"
    "struct Instance { @location(5) id: u32, @location(1) offset: vec2h }\n"
    "@vertex fn transform(instance: Instance, @builtin(vertex_index) index: u32,\n"
    "    @location(0) position: vec3f, @location(2) joints: vec4i) -> @builtin(position) vec4f {\n"
    "    return scale * aliased * tint.x;\n"
    "}\n"
    "@fragment fn paint(@location(0) uv: vec2f) -> @builtin(frag_depth) f32 {\n"
    "    return (scale + textureSample(layers[1], linear, uv) + textureLoad(video, vec2(0))\n"
    "        + textureSample(unsized_layers[0], linear, uv)).x;\n"
    "}\n"
    "@compute @workgroup_size(width, 2) fn fill() {\n"
    "    _ = scene; _ = canvas;\n"
    "    if is_enabled { data[0].x = f32(gain); }\n"
    "}\n";

static bool matches_binding(const WgslcDescriptorBinding *actual, const char *name, uint32_t set,
                            uint32_t binding, uint32_t type, uint32_t count, uint32_t stages) {
    return !strcmp(actual->name, name) && actual->set == set && actual->binding == binding &&
           actual->descriptor_type == type && actual->descriptor_count == count &&
           actual->stage_flags == stages;
}

static bool matches_input(const WgslcVertexInput *actual, const char *name, uint32_t location,
                          uint32_t format, uint32_t size) {
    return !strcmp(actual->name, name) && actual->location == location &&
           actual->format == format && actual->size == size;
}

static bool matches_range(WgslcPushConstantRange actual, uint32_t stages, uint32_t size) {
    return actual.stage_flags == stages && actual.offset == 0 && actual.size == size;
}

static void test_module(const WgslcModule *module) {
    const WgslcReflection *reflection;
    CHECK(wgslc_reflect_module(NULL, &reflection) == WGSLC_STATUS_INVALID_ARGUMENT);
    CHECK(wgslc_reflect_module(module, NULL) == WGSLC_STATUS_INVALID_ARGUMENT);
    CHECK_OK(wgslc_reflect_module(module, &reflection));
    CHECK(reflection->binding_count == 11 && reflection->set_count == 3);
    const WgslcDescriptorBinding *const *bindings = reflection->bindings;
    CHECK(matches_binding(bindings[0], "scale", 0, 0, UNIFORM, 1, VERTEX | FRAGMENT));
    CHECK(matches_binding(bindings[1], "linear", 0, 1, SAMPLER, 1, FRAGMENT));
    CHECK(matches_binding(bindings[2], "layers", 0, 2, SAMPLED_IMAGE, 4, FRAGMENT));
    CHECK(matches_binding(bindings[3], "unsized_layers", 0, 3, SAMPLED_IMAGE, 0, FRAGMENT));
    CHECK(matches_binding(bindings[4], "video", 1, 0, SAMPLED_IMAGE, 1, FRAGMENT));
    CHECK(matches_binding(bindings[5], "video", 1, 1, SAMPLED_IMAGE, 1, FRAGMENT));
    CHECK(matches_binding(bindings[6], "video", 1, 2, UNIFORM, 1, FRAGMENT));
    CHECK(matches_binding(bindings[7], "aliased", 2, 0, UNIFORM, 1, VERTEX));
    CHECK(matches_binding(bindings[8], "data", 2, 0, STORAGE, 1, COMPUTE));
    CHECK(matches_binding(bindings[9], "canvas", 2, 1, STORAGE_IMAGE, 1, COMPUTE));
    CHECK(matches_binding(bindings[10], "scene", 2, 2, ACCELERATION_STRUCTURE, 1, COMPUTE));
    CHECK(bindings[5]->role == WGSLC_BINDING_ROLE_PLANE1 && bindings[5]->declared.binding == 0);
    CHECK(bindings[6]->role == WGSLC_BINDING_ROLE_PARAMS && bindings[6]->min_size == 272);
    CHECK(bindings[8]->min_size == 8 && matches_range(reflection->push_constant_range, VERTEX, 12));

    CHECK(reflection->entry_point_count == 3);
    const WgslcEntryPoint *vertex = reflection->entry_points[0];
    CHECK(!strcmp(vertex->name, "transform") && vertex->stage == VERTEX);
    CHECK(vertex->binding_count == 2 && vertex->bindings[0]->stage_flags == VERTEX);
    CHECK(vertex->vertex_input_count == 4);
    CHECK(matches_input(vertex->vertex_inputs[0], "position", 0, 106, 12)); // R32G32B32_SFLOAT
    CHECK(matches_input(vertex->vertex_inputs[1], "offset", 1, 83, 4));     // R16G16_SFLOAT
    CHECK(matches_input(vertex->vertex_inputs[2], "joints", 2, 108, 16));   // R32G32B32A32_SINT
    CHECK(matches_input(vertex->vertex_inputs[3], "id", 5, 98, 4));         // R32_UINT
    CHECK(reflection->entry_points[1]->vertex_input_count == 0);
    CHECK(reflection->entry_points[2]->workgroup_size[0] == 0);

    const char *json;
    CHECK_OK(wgslc_module_reflection(module, &json));
    CHECK(strstr(json, "{\"version\":1,\"entry_points\":") == json);
}

// The output owns `*reflection`.
static WgslcOutput *compile_pipeline(const WgslcModule *module, const WgslcOptions *options,
                                     const WgslcReflection **reflection) {
    WgslcOutput *output;
    WgslcDiagnostics *diagnostics;
    const char *text;
    wgslc_compile(module, options, &output, &diagnostics);
    CHECK_OK(wgslc_diagnostics_text(diagnostics, &text));
    fputs(text, stderr);
    wgslc_diagnostics_free(diagnostics);
    CHECK_OK(wgslc_reflect_output(output, reflection));
    CHECK_OK(wgslc_output_reflection(output, &text));
    CHECK(strstr(text, "{\"version\":1,") == text);
    return output;
}

static void test_fragment_pipelines(const WgslcModule *module) {
    const WgslcReflection *reflection;
    WgslcOptions options = {
        .entry_point = "paint",
        .moved_bindings = &(WgslcMovedBinding){{0, 0}, {4, 9}},
        .moved_binding_count = 1,
        .depth_range = WGSLC_DEPTH_RANGE_PUSH_CONSTANTS,
        .depth_range_offset = 16,
        .array_counts = &(WgslcArrayCount){{0, 3}, 32},
        .array_count_count = 1,
        .external_textures.layout = WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_288,
        .external_textures.planes = WGSLC_EXTERNAL_PLANES_THREE,
    };
    WgslcOutput *output = compile_pipeline(module, &options, &reflection);
    const WgslcDescriptorBinding *const *bindings = reflection->bindings;
    CHECK(reflection->binding_count == 8 && reflection->set_count == 5);
    CHECK(matches_binding(bindings[2], "unsized_layers", 0, 3, SAMPLED_IMAGE, 32, FRAGMENT));
    CHECK(bindings[5]->role == WGSLC_BINDING_ROLE_PARAMS && bindings[5]->min_size == 288);
    CHECK(matches_binding(bindings[6], "video", 1, 3, SAMPLED_IMAGE, 1, FRAGMENT));
    CHECK(bindings[6]->role == WGSLC_BINDING_ROLE_PLANE2);
    CHECK(matches_binding(bindings[7], "scale", 4, 9, UNIFORM, 1, FRAGMENT));
    CHECK(matches_range(reflection->push_constant_range, FRAGMENT, 24));
    wgslc_output_free(output);

    options.external_textures.planes = WGSLC_EXTERNAL_PLANES_YCBCR_SAMPLER;
    output = compile_pipeline(module, &options, &reflection);
    CHECK(reflection->binding_count == 6);
    CHECK(matches_binding(reflection->bindings[3], "video", 1, 0, COMBINED_IMAGE_SAMPLER, 1, FRAGMENT));
    wgslc_output_free(output);
}

static void test_compute_pipelines(const WgslcModule *module) {
    const WgslcReflection *reflection;
    WgslcOptions options = {.entry_point = "fill", .specialization_constants = true};
    WgslcOutput *output = compile_pipeline(module, &options, &reflection);
    CHECK(reflection->specialization_constant_count == 3);
    const WgslcSpecializationConstant *const *constants = reflection->specialization_constants;
    CHECK(!strcmp(constants[0]->name, "gain") && constants[0]->size == 2);
    CHECK(constants[0]->scalar_kind == WGSLC_SCALAR_KIND_FLOAT);
    CHECK(constants[0]->is_set_id != WGSLC_NO_CONSTANT_ID);
    CHECK(constants[1]->scalar_kind == WGSLC_SCALAR_KIND_BOOL && constants[1]->size == 4);
    CHECK(constants[2]->id == 3 && constants[2]->is_set_id == WGSLC_NO_CONSTANT_ID);
    CHECK(matches_range(reflection->push_constant_range, 0, 0));
    wgslc_output_free(output);

    options.overrides = &(WgslcOverride){"3", 16};
    options.override_count = 1;
    output = compile_pipeline(module, &options, &reflection);
    const uint32_t *size = reflection->entry_points[0]->workgroup_size;
    CHECK(size[0] == 16 && size[1] == 2 && size[2] == 1);
    wgslc_output_free(output);
}

int main(void) {
    const WgslcFile file = {"a.wgsl", SOURCE, sizeof SOURCE - 1};
    const WgslcFeatures features = {(const char *[]){"all"}, 1, "wgpu"};
    WgslcModule *module;
    CHECK_OK(wgslc_parse(&file, 1, &features, &module, NULL));
    test_module(module);
    test_fragment_pipelines(module);
    test_compute_pipelines(module);
    wgslc_module_free(module);
    return 0;
}
