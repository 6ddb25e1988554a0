// Assertions and shared functions of the test programs. Include it after the library's header.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check_condition(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == WGSLC_STATUS_OK)

static inline void check_condition(bool is_true, const char *condition, int line) {
    if (!is_true) {
        fprintf(stderr, "line %d: %s\n", line, condition);
        exit(1);
    }
}

// Frees the diagnostics.
static inline bool contains_text(WgslcDiagnostics *diagnostics, const char *expected) {
    const char *text = "";
    bool found = wgslc_diagnostics_text(diagnostics, &text) == WGSLC_STATUS_OK &&
                 strstr(text, expected);
    if (!found) {
        fputs(text, stderr);
    }
    wgslc_diagnostics_free(diagnostics);
    return found;
}
