// Its header has `future_member` at the end of each extensible structure.

#include HEADER

#include "../check.h"

#define CHECK_INVALID(call, message)                  \
    CHECK((call) == WGSLC_STATUS_INVALID_ARGUMENT); \
    CHECK(contains_text(diagnostics, message))

static WgslcDiagnostics *diagnostics;

static void test_options(const WgslcModule *module) {
    WgslcOutput *output;
#define CHECK_OPTIONS(message, ...) \
    CHECK_INVALID(wgslc_compile(module, &(WgslcOptions){__VA_ARGS__}, &output, &diagnostics), message)
    CHECK_OPTIONS("of `options` is not zero, but wgslc " WGSLC_VERSION_STRING, .future_member = 1);
    CHECK_OPTIONS("byte 0 of `WgslcOptions.reserved`", .reserved = {1});
    CHECK_OPTIONS("byte 1 of `WgslcDevice.reserved`", .device.reserved = {0, 1});
    CHECK_OPTIONS("`WgslcUnchecked.reserved`", .unchecked.reserved = {1});
    CHECK_OPTIONS("`WgslcExternalTextureOptions.reserved`", .external_textures.reserved = {1});
    CHECK_OPTIONS("`WgslcWorkarounds.reserved`", .workarounds = &(WgslcWorkarounds){.reserved = {1}});

    const WgslcOptions options = {0};
    const size_t invalid_sizes[] = {0, sizeof &options, sizeof options - 1};
    for (size_t index = 0; index < 3; index++) {
        size_t size = invalid_sizes[index];
        CHECK_INVALID(wgslc_compile_sized(module, &options, size, &output, &diagnostics),
                      "`options_size` is ");
    }
}

static void test_other_structures(const WgslcFile *file) {
    WgslcModule *module;
    const WgslcFeatures features = {.future_member = 1};
    CHECK_INVALID(wgslc_parse(file, 1, &features, &module, &diagnostics), "`features` is not zero");

    WgslcPackages *packages;
    WgslcPackage package = {0};
    CHECK_OK(wgslc_packages_new(&packages));
    CHECK_OK(wgslc_packages_add_package(packages, "a", &package, NULL));
    package.future_member = 1;
    CHECK_INVALID(wgslc_packages_add_package(packages, "b", &package, &diagnostics),
                  "`package` is not zero");
    CHECK_INVALID(wgslc_link(packages, "a::b", NULL, 0, &features, &module, &diagnostics),
                  "`features` is not zero");
    wgslc_packages_free(packages);

    WgslcExternalTextureBlock block;
    WgslcFrame frame = {.size = {4, 4}};
    CHECK_OK(wgslc_compute_external_texture_block(&frame, NULL, NULL, &block, NULL));
    frame.future_member = 1;
    CHECK_INVALID(wgslc_compute_external_texture_block(&frame, NULL, NULL, &block, &diagnostics),
                  "`frame` is not zero");

    WgslcWorkarounds workarounds;
    WgslcDriver driver = {0};
    CHECK_OK(wgslc_workarounds_for_driver(&driver, &workarounds));
    driver.future_member = 1;
    CHECK(wgslc_workarounds_for_driver(&driver, &workarounds) == WGSLC_STATUS_INVALID_ARGUMENT);
}

int main(void) {
    static const char source[] = "@compute @workgroup_size(1) fn main() {}";
    const WgslcFile file = {"a.wgsl", source, sizeof source - 1};
    WgslcModule *module;
    CHECK_OK(wgslc_parse(&file, 1, NULL, &module, NULL));
    test_options(module);
    test_other_structures(&file);
    wgslc_module_free(module);
    return 0;
}
