// Prints the version of the header, and checks that the library has the same one.

#include "wgslc.h"

#include "check.h"

#if WGSLC_VERSION < WGSLC_MAKE_VERSION(0, 1, 0)
#error "the preprocessor should be able to compare WGSLC_VERSION"
#endif

int main(void) {
    CHECK(wgslc_get_version() == WGSLC_VERSION);
    CHECK(!strcmp(wgslc_get_version_string(), WGSLC_VERSION_STRING));
    printf("%d.%d.%d %s", WGSLC_VERSION_MAJOR, WGSLC_VERSION_MINOR, WGSLC_VERSION_PATCH,
           WGSLC_VERSION_STRING);
    return 0;
}
