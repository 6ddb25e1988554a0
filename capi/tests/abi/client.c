// Uses only the first header's names, as C and as C++, with the header that HEADER names.
// It compiles the shader in its argument, and prints the SPIR-V words.

#include HEADER

#include "../check.h"

int main(int argc, char **argv) {
    CHECK(argc == 2);
    const WgslcFile file = {"shader.wgsl", argv[1], strlen(argv[1])};
    const char *names[] = {"f16"};
    const WgslcFeatures features = {.names = names, .count = 1};
    WgslcModule *module;
    CHECK_OK(wgslc_parse(&file, 1, &features, &module, NULL));

    WgslcOptions options = {0};
    options.entry_point = "main";
    options.strip = true;
    options.device.standard_uniform_layout = true;
    options.unchecked.division = true;
    WgslcStatus (*compile)(const WgslcModule *, const WgslcOptions *, WgslcOutput **,
                           WgslcDiagnostics **) = wgslc_compile;
    WgslcOutput *output;
    CHECK(compile(module, NULL, &output, NULL) == WGSLC_STATUS_INVALID_ARGUMENT);
    CHECK_OK(compile(module, &options, &output, NULL));
    WgslcSpirv spirv;
    CHECK_OK(wgslc_output_spirv(output, &spirv));
    for (size_t index = 0; index < spirv.count; index++) {
        printf("%lu ", (unsigned long)spirv.words[index]);
    }
    wgslc_output_free(output);
    wgslc_module_free(module);
    return 0;
}
