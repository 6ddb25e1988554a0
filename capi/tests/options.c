// Compiles the shader in its argument with one option at a time. Each output line has the case
// name and then the SPIR-V words.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wgslc.h"

#define FLAG(member, entry) WITH(#member, .member = true, .entry_point = entry)
#define WITH(name, ...) print_words(module, name, (WgslcOptions){__VA_ARGS__})

static void print_words(const WgslcModule *module, const char *name, WgslcOptions options) {
    WgslcOutput *output;
    WgslcSpirv spirv;
    if (wgslc_compile(module, &options, &output, NULL) != WGSLC_STATUS_OK ||
        wgslc_output_spirv(output, &spirv) != WGSLC_STATUS_OK) {
        fprintf(stderr, "%s was rejected\n", name);
        exit(1);
    }
    fputs(name, stdout);
    for (size_t i = 0; i < spirv.count; i++) {
        printf(" %" PRIu32, spirv.words[i]);
    }
    putchar('\n');
    wgslc_output_free(output);
}

int main(int argc, char **argv) {
    WgslcModule *module;
    const WgslcFeatures features = {(const char *[]){"all"}, 1, "wgpu"};
    if (argc != 2 || wgslc_parse(&(WgslcFile){"shader.wgsl", argv[1], strlen(argv[1])}, 1,
                                 &features, &module, NULL) != WGSLC_STATUS_OK) {
        return 1;
    }
    WITH("default", 0);
    WITH("entry_point", .entry_point = "count");
    WITH("overrides", .overrides = &(WgslcOverride){"gain", 3}, .override_count = 1);
    WITH("moved_bindings", .moved_bindings = &(WgslcMovedBinding){{0, 1}, {2, 3}},
         .moved_binding_count = 1);
    WITH("external_bindings", .external_bindings = &(WgslcExternalBindings){{0, 4}, {1, 2}, {3, 5}},
         .external_binding_count = 1);
    WITH("layout", .external_textures.layout = WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_288);
    WITH("UpToThree", .external_textures.planes = WGSLC_EXTERNAL_PLANES_UP_TO_THREE);
    WITH("One", .external_textures.planes = WGSLC_EXTERNAL_PLANES_ONE);
    WITH("Two", .external_textures.planes = WGSLC_EXTERNAL_PLANES_TWO);
    WITH("Three", .external_textures.planes = WGSLC_EXTERNAL_PLANES_THREE);
    WITH("planes_by_binding", .external_textures.planes_by_binding_count = 1,
         .external_textures.planes_by_binding =
             &(WgslcBindingPlanes){{0, 4}, WGSLC_EXTERNAL_PLANES_YCBCR_SAMPLER});
    WITH("skip_color_conversion", .external_textures.skip_color_conversion = true);
    WITH("external_plane2", .external_textures.planes = WGSLC_EXTERNAL_PLANES_THREE,
         .external_plane2 = &(WgslcMovedBinding){{0, 4}, {2, 7}}, .external_plane2_count = 1);
    WITH("array_counts", .array_counts = &(WgslcArrayCount){{0, 5}, 9}, .array_count_count = 1);
    WITH("task_limits", .task_limits = &(WgslcTaskLimits){10, 20});
    WITH("spirv_minor_version", .spirv_minor_version = 5);
    WITH("pushed_depth", .depth_range = WGSLC_DEPTH_RANGE_PUSH_CONSTANTS, .depth_range_offset = 8);
    WITH("unclamped_depth", .depth_range = WGSLC_DEPTH_RANGE_UNCLAMPED);
    WgslcWorkarounds by_driver, by_profile;
    const WgslcDriver adreno = {.vendor_id = 0x5143, .driver_id = 8};
    if (wgslc_workarounds_for_driver(&adreno, &by_driver) != WGSLC_STATUS_OK ||
        wgslc_workarounds_for_profile("none", &by_profile) != WGSLC_STATUS_OK) {
        return 1;
    }
    WITH("driver", .workarounds = &by_driver);
    WITH("profile", .workarounds = &by_profile);
    WITH("workaround", .workarounds = &(WgslcWorkarounds){.atomic_store_as_exchange = true});
// c.rs generates one FLAG call for each row of the flag tables.
#include "flags.inc"
    wgslc_module_free(module);
    return 0;
}
