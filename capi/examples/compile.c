// Parses a shader once, and compiles a pipeline with an override and a remapped binding.
// It writes the SPIR-V to the file that its argument names, and prints the reflection.

#include <stdio.h>
#include <string.h>

#include "wgslc.h"

static const char SOURCE[] =
    "override factor: f32;\n"
    "@group(0) @binding(7) var<storage, read_write> data: array<f32>;\n"
    "@compute @workgroup_size(64) fn scale(@builtin(global_invocation_id) id: vec3u) {\n"
    "    data[id.x] *= factor;\n"
    "}\n";

// Prints the errors and warnings of a call, and frees them.
static void print_diagnostics(WgslcDiagnostics *diagnostics) {
    const char *text;
    if (wgslc_diagnostics_text(diagnostics, &text) == WGSLC_STATUS_OK) {
        fputs(text, stderr);
    }
    wgslc_diagnostics_free(diagnostics);
}

static bool write_output(const WgslcOutput *output, const char *path) {
    WgslcSpirv spirv;
    const char *json;
    if (wgslc_output_spirv(output, &spirv) != WGSLC_STATUS_OK ||
        wgslc_output_reflection(output, &json) != WGSLC_STATUS_OK) {
        return false;
    }
    FILE *file = fopen(path, "wb");
    bool saved = file && fwrite(spirv.words, sizeof *spirv.words, spirv.count, file) == spirv.count;
    if ((file && fclose(file) != 0) || !saved) {
        perror(path);
        return false;
    }
    return puts(json) >= 0;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: compile OUTPUT.spv\n", stderr);
        return 2;
    }

    WgslcFile file = {.name = "scale.wgsl", .text = SOURCE, .length = strlen(SOURCE)};
    WgslcModule *module;
    WgslcDiagnostics *diagnostics;
    WgslcStatus status = wgslc_parse(&file, 1, NULL, &module, &diagnostics);
    print_diagnostics(diagnostics);
    if (status != WGSLC_STATUS_OK) {
        return 1;
    }

    WgslcOverride factor = {.key = "factor", .value = 2.5};
    WgslcMovedBinding moved = {.declared = {0, 7}, .emitted = {1, 0}};
    WgslcOptions options = {
        .entry_point = "scale",
        .overrides = &factor,
        .override_count = 1,
        .moved_bindings = &moved,
        .moved_binding_count = 1,
    };
    WgslcOutput *output;
    status = wgslc_compile(module, &options, &output, &diagnostics);
    print_diagnostics(diagnostics);
    wgslc_module_free(module);

    bool succeeded = status == WGSLC_STATUS_OK && write_output(output, argv[1]);
    wgslc_output_free(output);
    return succeeded ? 0 : 1;
}
