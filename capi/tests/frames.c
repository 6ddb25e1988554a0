// Computes the parameter blocks of frames that together use every constant. Each output line has
// the dimensions and then the bytes. c.rs lists the same frames in the same order.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "wgslc.h"

#define FRAME(...) print_block(&options, declared, (WgslcFrame){.size = {64, 48}, __VA_ARGS__})
#define NV12 .planes = WGSLC_FRAME_PLANES_SEMI_PLANAR, .chroma_size = {32, 24}
#define I422 .planes = WGSLC_FRAME_PLANES_PLANAR, .chroma_size = {32, 48}

static void print_block(const WgslcExternalTextureOptions *options, const WgslcBinding *declared,
                        WgslcFrame frame) {
    WgslcExternalTextureBlock block;
    WgslcDiagnostics *diagnostics;
    if (wgslc_compute_external_texture_block(&frame, options, declared, &block, &diagnostics) !=
        WGSLC_STATUS_OK) {
        const char *text = "";
        wgslc_diagnostics_text(diagnostics, &text);
        fputs(text, stderr);
        exit(1);
    }
    wgslc_diagnostics_free(diagnostics);
    printf("%" PRIu32 " %" PRIu32, block.dimensions[0], block.dimensions[1]);
    for (size_t i = 0; i < block.size; i++) {
        printf(" %d", block.bytes[i]);
    }
    putchar('\n');
}

int main(void) {
    WgslcExternalTextureOptions options = {0};
    const WgslcBinding *declared = NULL;
    print_block(NULL, NULL, (WgslcFrame){.size = {64, 48}});
    FRAME(NV12, .source.transfer = WGSLC_TRANSFER_BT709);
    FRAME(.crop = &(WgslcCrop){{2, 4}, {10, 6}}, .rotation = WGSLC_ROTATION_CLOCKWISE_90);
    FRAME(.rotation = WGSLC_ROTATION_CLOCKWISE_180, .mirrored = true);
    FRAME(.rotation = WGSLC_ROTATION_CLOCKWISE_270);
    FRAME(.source.primaries = WGSLC_PRIMARIES_BT601_NTSC,
          .destination.transfer = WGSLC_TRANSFER_LINEAR);
    FRAME(.source = {WGSLC_PRIMARIES_BT601_PAL, WGSLC_TRANSFER_BT1886, 0, 0},
          .destination.primaries = WGSLC_PRIMARIES_DISPLAY_P3);

    options.planes = WGSLC_EXTERNAL_PLANES_UP_TO_THREE;
    FRAME(I422, .encoding = {WGSLC_YUV_MATRIX_BT601, WGSLC_YUV_RANGE_FULL, 12},
          .alignment = WGSLC_SAMPLE_ALIGNMENT_LOW_BITS);

    options.layout = WGSLC_EXTERNAL_TEXTURE_LAYOUT_BYTES_288;
    FRAME(NV12, .encoding = {WGSLC_YUV_MATRIX_BT2020, WGSLC_YUV_RANGE_LIMITED, 10},
          .source = {WGSLC_PRIMARIES_BT2020, WGSLC_TRANSFER_HLG, 0, 0});
    FRAME(.source = {WGSLC_PRIMARIES_BT709, WGSLC_TRANSFER_HLG, 600, 100});
    FRAME(.source.transfer = WGSLC_TRANSFER_PQ);
    FRAME(.source = {.transfer = WGSLC_TRANSFER_PQ, .reference_white = 80});

    const WgslcBindingPlanes camera = {{1, 2}, WGSLC_EXTERNAL_PLANES_YCBCR_SAMPLER};
    options.planes_by_binding = &camera;
    options.planes_by_binding_count = 1;
    declared = &camera.declared;
    FRAME(.planes = WGSLC_FRAME_PLANES_YCBCR_SAMPLER);
    FRAME(.planes = WGSLC_FRAME_PLANES_YCBCR_SAMPLER_RGB_IDENTITY);
    return 0;
}
