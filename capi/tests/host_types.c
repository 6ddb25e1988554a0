// Prints the C and then the Rust host types of the shader in its argument.

#include "wgslc.h"

#include "check.h"

int main(int argc, char **argv) {
    CHECK(argc == 2);
    WgslcModule *module;
    CHECK_OK(wgslc_parse(&(WgslcFile){"a.wgsl", argv[1], strlen(argv[1])}, 1, NULL, &module, NULL));
    WgslcHostTypes *types;
    CHECK(wgslc_module_host_types(module, NULL, &types, NULL) == WGSLC_STATUS_INVALID_ARGUMENT);
    const WgslcOptions options = {
        .moved_bindings = &(WgslcMovedBinding){{0, 1}, {2, 3}},
        .moved_binding_count = 1,
    };
    CHECK_OK(wgslc_module_host_types(module, &options, &types, NULL));
    wgslc_module_free(module);

    const char *header, *other_header, *rust_source;
    CHECK(wgslc_host_types_to_c(types, NULL, &header) == WGSLC_STATUS_INVALID_ARGUMENT);
    CHECK_OK(wgslc_host_types_to_c(types, "scene", &header));
    CHECK_OK(wgslc_host_types_to_c(types, "other", &other_header));
    CHECK_OK(wgslc_host_types_to_rust(types, &rust_source));
    printf("%s%s%s", header, other_header, rust_source);
    wgslc_host_types_free(types);
    return 0;
}
