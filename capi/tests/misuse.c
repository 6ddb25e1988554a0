// Checks the status and the message for invalid shaders and arguments, and that nothing leaks.
// With an argument, it leaks a module on purpose, to verify that LeakSanitizer is active.

#include "wgslc.h"

#include "check.h"

#define FILE_OF(text) {"a.wgsl", text, sizeof text - 1}
#define INVALID WGSLC_STATUS_INVALID_ARGUMENT
#define REJECTED WGSLC_STATUS_REFUSED

static bool parse_fails(const WgslcFile *file, const WgslcFeatures *features, WgslcStatus status,
                        const char *expected) {
    WgslcDiagnostics *diagnostics;
    WgslcModule *module = (WgslcModule *)&diagnostics;
    return wgslc_parse(file, 1, features, &module, &diagnostics) == status && !module &&
           contains_text(diagnostics, expected);
}

static bool compile_fails(const WgslcModule *module, const WgslcOptions *options,
                          WgslcStatus status, const char *expected) {
    WgslcDiagnostics *diagnostics;
    WgslcOutput *output = (WgslcOutput *)&diagnostics;
    return wgslc_compile(module, options, &output, &diagnostics) == status && !output &&
           contains_text(diagnostics, expected);
}

static bool frame_fails(const WgslcFrame *frame, const WgslcExternalTextureOptions *options,
                        const char *expected) {
    WgslcDiagnostics *diagnostics;
    WgslcExternalTextureBlock block = {.size = 1};
    return wgslc_compute_external_texture_block(frame, options, NULL, &block, &diagnostics) ==
               INVALID &&
           block.size == 1 && contains_text(diagnostics, expected);
}

#define FRAME(...) (&(WgslcFrame){.size = {4, 4}, .chroma_size = {2, 2}, __VA_ARGS__})
#define EXTERNAL(...) (&(WgslcExternalTextureOptions){__VA_ARGS__})

static void test_frame_errors(void) {
    const WgslcFrame *rgba = FRAME(.mirrored = false);
    CHECK(wgslc_compute_external_texture_block(rgba, NULL, NULL, NULL, NULL) == INVALID);
    CHECK(frame_fails(NULL, NULL, "`frame` is null"));
    CHECK(frame_fails(&(WgslcFrame){0}, NULL, "a 0x0 plane has no texels"));
    CHECK(frame_fails(FRAME(.crop = &(WgslcCrop){{3, 0}, {2, 2}}), NULL, "outside the 4x4 frame"));
    CHECK(frame_fails(FRAME(.planes = 5), NULL, "`WgslcFrame.planes` is 5, not from 0 to 4"));
    CHECK(frame_fails(FRAME(.rotation = 90), NULL, "rotation` is 90, not from 0 to 3"));
    CHECK(frame_fails(FRAME(.alignment = 2), NULL, "alignment` is 2"));
    CHECK(frame_fails(FRAME(.encoding.matrix = 3), NULL, "matrix` is 3"));
    CHECK(frame_fails(FRAME(.encoding.range = 2), NULL, "range` is 2"));
    CHECK(frame_fails(FRAME(.source.primaries = 5), NULL, "primaries` is 5"));
    CHECK(frame_fails(FRAME(.destination.transfer = 6), NULL, "transfer` is 6"));
    CHECK(frame_fails(FRAME(.planes = WGSLC_FRAME_PLANES_SEMI_PLANAR, .encoding.bits = 40), NULL,
                      "not 40"));
    CHECK(frame_fails(rgba, EXTERNAL(.layout = 288), "layout` is 288, not from 0 to 1"));
    CHECK(frame_fails(rgba, EXTERNAL(.planes = 6), "planes` is 6"));
    CHECK(frame_fails(rgba, EXTERNAL(.planes_by_binding_count = 1), "planes_by_binding` is null"));

    // A frame that the options cannot express names the option.
    CHECK(frame_fails(FRAME(.source.transfer = WGSLC_TRANSFER_HLG), NULL, "layout`"));
    CHECK(frame_fails(FRAME(.planes = WGSLC_FRAME_PLANES_PLANAR), NULL, "planes`"));
    CHECK(frame_fails(FRAME(.source.transfer = WGSLC_TRANSFER_LINEAR),
                      EXTERNAL(.skip_color_conversion = true), "skip_color_conversion`"));
}

static void test_parse_errors(void) {
    CHECK(parse_fails(NULL, NULL, INVALID, "`files` is null"));
    CHECK(parse_fails(&(WgslcFile){NULL, "", 0}, NULL, INVALID, "name` is null"));
    CHECK(parse_fails(&(WgslcFile){"\xff", "", 0}, NULL, INVALID, "name` is not UTF-8"));
    CHECK(parse_fails(&(WgslcFile){"a", NULL, 1}, NULL, INVALID, "text` is null"));
    CHECK(parse_fails(&(WgslcFile){"a", "", SIZE_MAX}, NULL, INVALID, "cannot have a length"));
    CHECK(parse_fails(&(WgslcFile)FILE_OF("// \xe9"), NULL, INVALID, "`a.wgsl` is not UTF-8"));
    CHECK(parse_fails(&(WgslcFile)FILE_OF("const a = 1;\0 // more"), NULL, REJECTED, "more"));

    const WgslcFile half = FILE_OF("enable f16;");
    const char *names[] = {"subgroups", "buffer_view", "f16", "f17", NULL};
    CHECK(parse_fails(&half, &(WgslcFeatures){names, 2, NULL}, REJECTED, "f16"));
    CHECK(parse_fails(&half, &(WgslcFeatures){names, 4, NULL}, INVALID, "no feature `f17`"));
    CHECK(parse_fails(&half, &(WgslcFeatures){names + 4, 1, NULL}, INVALID, "is null"));
    CHECK(parse_fails(&half, &(WgslcFeatures){NULL, 1, NULL}, INVALID, "names` is null"));
    CHECK(wgslc_parse(&half, 1, NULL, NULL, NULL) == INVALID);

    WgslcModule *module;
    CHECK(wgslc_parse(&half, 1, &(WgslcFeatures){names, 3, NULL}, &module, NULL) == WGSLC_STATUS_OK);
    wgslc_module_free(module);
}

static void test_dialects(void) {
    const WgslcFile file = FILE_OF(
        "enable wgpu_binding_array;"
        "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;"
        "@fragment fn main(@builtin(sample_index) i: u32) -> @location(0) vec4f {"
        "    return textureLoad(images[i], vec2(0), 0);"
        "}");
    const char *names[] = {"wgpu_binding_array", "all"};
    CHECK(parse_fails(&file, NULL, REJECTED, "dialect"));
    CHECK(parse_fails(&file, &(WgslcFeatures){names, 2, "glsl"}, INVALID, "no dialect `glsl`"));
    CHECK(parse_fails(&file, &(WgslcFeatures){names, 1, "wgpu"}, REJECTED, "binding array"));

    const WgslcFile matrices = FILE_OF("enable chromium_experimental_subgroup_matrix;"
                                       "fn f() { var m: subgroup_matrix_left<f32, 8, 8>; }");
    const char *matrix_names[] = {"chromium_experimental_subgroup_matrix", "subgroups"};
    CHECK(parse_fails(&matrices, &(WgslcFeatures){names, 2, "wgpu"}, REJECTED, "dawn"));
    CHECK(parse_fails(&matrices, &(WgslcFeatures){matrix_names, 2, "dawn"}, REJECTED, "matrix"));
    WgslcModule *dawn_module;
    const WgslcFeatures dawn_features = {names, 2, "dawn"};
    CHECK(wgslc_parse(&matrices, 1, &dawn_features, &dawn_module, NULL) == WGSLC_STATUS_OK);
    wgslc_module_free(dawn_module);

    WgslcModule *module;
    WgslcOutput *output;
    WgslcDiagnostics *diagnostics;
    const WgslcFeatures features = {names, 2, "wgpu"};
    CHECK(wgslc_parse(&file, 1, &features, &module, NULL) == WGSLC_STATUS_OK);
    CHECK(wgslc_compile(module, &(WgslcOptions){0}, &output, &diagnostics) == WGSLC_STATUS_OK);
    CHECK(contains_text(diagnostics, "warning"));
    wgslc_output_free(output);

    WgslcOptions options = {.array_count_count = 1};
    CHECK(compile_fails(module, &options, INVALID, "array_counts`"));
    options.array_counts = &(WgslcArrayCount){{0, 0}, 0};
    CHECK(compile_fails(module, &options, INVALID, "count` is 0"));
    wgslc_module_free(module);
}

static void test_diagnostic_locations(void) {
    const WgslcFile files[] = {FILE_OF("const a = 1;"), FILE_OF("\n/* \xc3\xa9 */ const b = nope;")};
    WgslcModule *module;
    WgslcDiagnostics *diagnostics;
    WgslcDiagnosticList list;
    const char *json;
    CHECK(wgslc_parse(files, 2, NULL, &module, &diagnostics) == REJECTED);
    CHECK(wgslc_diagnostics_list(diagnostics, &list) == WGSLC_STATUS_OK && list.count == 1);
    const WgslcDiagnostic *it = list.items;
    CHECK(it->severity == WGSLC_SEVERITY_ERROR && strstr(it->message, "`nope`") && it->file == 1);
    CHECK(it->line == 2 && it->column == 19 && it->offset == 19 && it->length == 4);
    CHECK(it->byte_offset == 20 && it->byte_length == 4);
    CHECK(wgslc_diagnostics_json(diagnostics, &json) == WGSLC_STATUS_OK);
    CHECK(strstr(json, "[{\"severity\":\"error\"") == json);
    CHECK(wgslc_diagnostics_list(diagnostics, NULL) == INVALID);
    wgslc_diagnostics_free(diagnostics);

    const WgslcFile odd = FILE_OF("diagnostic(off, no_such_rule);");
    CHECK(wgslc_parse(&odd, 1, NULL, &module, &diagnostics) == WGSLC_STATUS_OK);
    CHECK(wgslc_diagnostics_list(diagnostics, &list) == WGSLC_STATUS_OK && list.count == 1);
    CHECK(list.items->severity == WGSLC_SEVERITY_WARNING);
    wgslc_diagnostics_free(diagnostics);
    wgslc_module_free(module);
}

static void test_compile_errors(const WgslcModule *module) {
    const WgslcOptions defaults = {0};
    CHECK(compile_fails(module, &defaults, REJECTED, "override n: u32;"));
    CHECK(compile_fails(NULL, &defaults, INVALID, "`module` is null"));
    CHECK(compile_fails(module, NULL, INVALID, "`options` is null"));
    CHECK(wgslc_compile(module, &defaults, NULL, NULL) == INVALID);
    CHECK(compile_fails(module, &(WgslcOptions){.entry_point = "x"}, REJECTED, "no entry point"));
    CHECK(compile_fails(module, &(WgslcOptions){.entry_point = "\xc0"}, INVALID, "not UTF-8"));
    CHECK(compile_fails(module, &(WgslcOptions){.override_count = 1}, INVALID, "overrides`"));
    CHECK(compile_fails(module, &(WgslcOptions){.moved_binding_count = 1}, INVALID, "moved_"));
    CHECK(compile_fails(module, &(WgslcOptions){.external_binding_count = 1}, INVALID, "external"));
    CHECK(compile_fails(module, &(WgslcOptions){.external_plane2_count = 1}, INVALID, "plane2`"));
    CHECK(compile_fails(module, &(WgslcOptions){.external_textures.layout = 2}, INVALID, "0 to 1"));
    CHECK(compile_fails(module, &(WgslcOptions){.spirv_minor_version = 7}, INVALID, "3 to 6"));
    CHECK(compile_fails(module, &(WgslcOptions){.depth_range = 3}, INVALID, "0 to 2"));

    WgslcOverride n = {NULL, 65};
    WgslcOptions options = {.overrides = &n, .override_count = 1};
    CHECK(compile_fails(module, &options, INVALID, "key` is null"));
    n.key = "n";
    options.workgroup_limits = &(WgslcWorkgroupLimits){{64, 1, 1}, 256, 16384};
    CHECK(compile_fails(module, &options, REJECTED, "64"));
}

static void test_null_objects(void) {
    const char *text;
    CHECK(wgslc_module_reflection(NULL, &text) == INVALID);
    CHECK(wgslc_output_reflection(NULL, &text) == INVALID);
    CHECK(wgslc_output_spirv(NULL, &(WgslcSpirv){0}) == INVALID);
    CHECK(wgslc_diagnostics_text(NULL, &text) == INVALID);
    CHECK(wgslc_diagnostics_json(NULL, &text) == INVALID);
    wgslc_module_free(NULL);
    wgslc_output_free(NULL);
    wgslc_diagnostics_free(NULL);
}

static void test_workaround_errors(void) {
    WgslcWorkarounds workarounds;
    const WgslcDriver driver = {.operating_system = 4};
    CHECK(wgslc_workarounds_for_driver(&driver, &workarounds) == INVALID);
    CHECK(wgslc_workarounds_for_driver(NULL, &workarounds) == INVALID);
    CHECK(wgslc_workarounds_for_profile("adreno", &workarounds) == INVALID);
    CHECK(wgslc_workarounds_for_profile(NULL, &workarounds) == INVALID);
    CHECK(wgslc_workarounds_for_profile("all", NULL) == INVALID);
}

int main(int argc, char **argv) {
    (void)argv;
    const WgslcFile file = FILE_OF("override n: u32; @compute @workgroup_size(n) fn main() {}");
    WgslcModule *module = NULL;
    // A stale copy of the last pointer may stay on the stack, so several are leaked.
    for (int left = argc > 1 ? 8 : 1; left > 0; left--) {
        CHECK(wgslc_parse(&file, 1, NULL, &module, NULL) == WGSLC_STATUS_OK);
    }
    const char *json;
    CHECK(wgslc_module_reflection(module, &json) == WGSLC_STATUS_OK);
    CHECK(strstr(json, "\"required\":true") != NULL);
    test_compile_errors(module);
    wgslc_module_free(module);
    test_parse_errors();
    test_frame_errors();
    test_dialects();
    test_diagnostic_locations();
    test_null_objects();
    test_workaround_errors();
    return 0;
}
