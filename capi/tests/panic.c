// Makes the front end panic, and checks the status. The library has no test hook: Rust's standard
// library panics if `clock_gettime` fails, and the first hash table reads the clock for its seed.

#define _POSIX_C_SOURCE 200809L

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "wgslc.h"

static bool is_clock_failing = true;

int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    if (is_clock_failing) {
        errno = EINVAL;
        return -1;
    }
    *time = (struct timespec){0};
    return 0;
}

int main(void) {
    static const char source[] = "@compute @workgroup_size(1) fn main() {}";
    const WgslcFile file = {"a.wgsl", source, sizeof source - 1};
    WgslcModule *module;
    WgslcDiagnostics *diagnostics;
    const char *text;

    assert(wgslc_parse(&file, 1, NULL, &module, &diagnostics) == WGSLC_STATUS_INTERNAL_ERROR);
    assert(module == NULL);
    assert(wgslc_diagnostics_text(diagnostics, &text) == WGSLC_STATUS_OK);
    fputs(text, stdout);
    wgslc_diagnostics_free(diagnostics);

    // The library remains usable.
    is_clock_failing = false;
    assert(wgslc_parse(&file, 1, NULL, &module, NULL) == WGSLC_STATUS_OK);
    wgslc_module_free(module);
    return 0;
}
