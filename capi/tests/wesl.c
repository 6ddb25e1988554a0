// Links WESL through a resolver callback and from the directory argv[1], which is examples/wesl.

#include "wgslc.h"

#include "check.h"

// Frees its copy of `text` at once, so the sanitizer detects a retained pointer.
static void set_source(WgslcLoadRequest *request, const char *name, const char *text) {
  size_t length = strlen(text);
  char *copy = memcpy(malloc(length), text, length);
  WgslcFile file = {name, copy, length};
  wgslc_load_request_set_source(request, &file);
  free(copy);
}

static void load_module(void *user_data, const char *path, WgslcLoadRequest *request) {
  ++*(int *)user_data;
  if (!strcmp(path, "main")) {
    set_source(request, "main.wesl",
               "import renamed::tile::WIDTH; @compute @workgroup_size(WIDTH) fn main() {}");
  } else if (!strcmp(path, "tile")) {
    set_source(request, "tile.wesl", "@if(WIDE) const WIDTH = 64; @else const WIDTH = 8;");
  } else if (!strcmp(path, "latin1")) {
    set_source(request, "latin1.wesl", "// \xe9");
  } else if (!strcmp(path, "corrupt")) {
    CHECK_OK(wgslc_load_request_set_error(request, "the archive is corrupt"));
  }
}

static void check_width(const WgslcPackages *packages, const char *flag, const char *expected) {
  WgslcModule *module;
  WgslcDependencyList list;
  const char *text;
  CHECK_OK(wgslc_link(packages, "app::main", &flag, flag != NULL, NULL, &module, NULL));
  CHECK_OK(wgslc_module_reflection(module, &text));
  CHECK(strstr(text, expected));
  CHECK_OK(wgslc_module_dependencies(module, &list));
  CHECK(list.count == 2 && !strcmp(list.items[1].module, "app::tile"));
  CHECK(list.items[1].exists && !list.items[1].path);
  CHECK_OK(wgslc_module_to_wgsl(module, &text, NULL));
  CHECK(strstr(text, "fn main") && !strstr(text, "import"));
  wgslc_module_free(module);
}

// Returns the diagnostics of a link that must fail with `message`.
static WgslcDiagnostics *link_with_error(const WgslcPackages *packages, const char *root,
                                         const char *message) {
  WgslcModule *module;
  WgslcDiagnostics *diagnostics;
  const char *text;
  CHECK(wgslc_link(packages, root, NULL, 0, NULL, &module, &diagnostics) == WGSLC_STATUS_REFUSED);
  CHECK_OK(wgslc_diagnostics_text(diagnostics, &text));
  CHECK(!module && strstr(text, message));
  return diagnostics;
}

static void test_resolver_and_hot_reload(void) {
  int load_count = 0;
  WgslcResolver resolver = {load_module, &load_count};
  WgslcPackageAlias alias = {"renamed", "app"};
  WgslcPackage package = {&resolver, &alias, 1, false};
  WgslcPackages *packages;
  CHECK_OK(wgslc_packages_new(&packages));
  CHECK_OK(wgslc_packages_add_package(packages, "app", &package, NULL));
  CHECK(wgslc_packages_add_package(packages, "app", &package, NULL) == WGSLC_STATUS_REFUSED);
  check_width(packages, "WIDE", "[64,1,1]");
  check_width(packages, NULL, "[8,1,1]");
  CHECK(load_count == 2);

  WgslcFile file = {"edited.wesl", "const WIDTH = x;", 16};
  CHECK_OK(wgslc_packages_replace_module(packages, "app::tile", &file, NULL));
  WgslcDiagnostics *diagnostics = link_with_error(packages, "app::main", "edited.wesl:1:15");
  WgslcDependencyList dependencies;
  WgslcDiagnosticList list;
  const char *name;
  CHECK_OK(wgslc_diagnostics_dependencies(diagnostics, &dependencies));
  CHECK(dependencies.count == 2 && !strcmp(dependencies.items[1].module, "app::tile"));
  CHECK_OK(wgslc_diagnostics_list(diagnostics, &list));
  CHECK_OK(wgslc_diagnostics_file_name(diagnostics, list.items[0].file, &name));
  CHECK(!strcmp(name, "edited.wesl"));
  wgslc_diagnostics_free(diagnostics);

  CHECK_OK(wgslc_packages_invalidate_module(packages, "app::tile", NULL));
  check_width(packages, NULL, "[8,1,1]");
  CHECK(load_count == 3);

  wgslc_diagnostics_free(link_with_error(packages, "app::corrupt", "the archive is corrupt"));
  wgslc_diagnostics_free(link_with_error(packages, "app::latin1", "is not UTF-8"));
  wgslc_diagnostics_free(link_with_error(packages, "app::absent", "app::absent"));
  wgslc_packages_free(packages);
}

static void test_module_outlives_packages_on_disk(const char *directory) {
  WgslcPackages *packages;
  WgslcModule *module;
  WgslcOutput *output;
  WgslcDependencyList list;
  WgslcOptions options = {0};
  options.debug_info = true;
  CHECK_OK(wgslc_packages_new(&packages));
  CHECK_OK(wgslc_packages_add_path(packages, "example", directory, NULL));
  CHECK_OK(wgslc_link(packages, "example::main", NULL, 0, NULL, &module, NULL));
  wgslc_packages_free(packages);
  CHECK_OK(wgslc_module_dependencies(module, &list));
  CHECK(list.count == 2 && strstr(list.items[1].path, "shaders/math/series.wesl"));
  CHECK_OK(wgslc_compile(module, &options, &output, NULL));
  wgslc_output_free(output);
  wgslc_module_free(module);
}

static void test_add_file_and_link_source(const char *directory) {
  static const char text[] = "import package::math::series::triangular;\n"
                             "@if(EDITED) @compute @workgroup_size(1) fn edited() { _ = triangular(1); }";
  const WgslcFile source = {"edited.wesl", text, sizeof text - 1};
  const char *flag = "EDITED", *root, *sibling;
  const WgslcReflection *reflection;
  WgslcPackages *packages;
  WgslcModule *module;
  char path[4096];
  CHECK_OK(wgslc_packages_new(&packages));
  snprintf(path, sizeof path, "%s/shaders/main.wesl", directory);
  CHECK(wgslc_packages_add_file(packages, path, NULL, NULL) == WGSLC_STATUS_INVALID_ARGUMENT);
  CHECK_OK(wgslc_packages_add_file(packages, path, &root, NULL));
  snprintf(path, sizeof path, "%s/shaders/math/series.wesl", directory);
  CHECK_OK(wgslc_packages_add_file(packages, path, &sibling, NULL));
  CHECK(strstr(root, "::main") && strstr(sibling, "::math::series"));
  snprintf(path, sizeof path, "%s/absent/main.wesl", directory);
  CHECK(wgslc_packages_add_file(packages, path, &sibling, NULL) == WGSLC_STATUS_REFUSED);

  CHECK(wgslc_link_source(packages, root, NULL, NULL, 0, NULL, &module, NULL) ==
        WGSLC_STATUS_INVALID_ARGUMENT);
  CHECK_OK(wgslc_link_source(packages, root, &source, &flag, 1, NULL, &module, NULL));
  CHECK_OK(wgslc_reflect_module(module, &reflection));
  CHECK(!strcmp(reflection->entry_points[0]->name, "edited"));
  wgslc_module_free(module);

  // The source applied to that call only.
  CHECK_OK(wgslc_link(packages, root, NULL, 0, NULL, &module, NULL));
  CHECK_OK(wgslc_reflect_module(module, &reflection));
  CHECK(!strcmp(reflection->entry_points[0]->name, "main"));
  wgslc_module_free(module);
  wgslc_packages_free(packages);
}

static void test_null_arguments(void) {
  const WgslcStatus invalid = WGSLC_STATUS_INVALID_ARGUMENT;
  WgslcResolver resolver = {NULL, NULL};
  WgslcPackage package = {&resolver, NULL, 0, false};
  WgslcPackages *packages;
  WgslcModule *module;
  CHECK(wgslc_packages_new(NULL) == invalid);
  CHECK_OK(wgslc_packages_new(&packages));
  CHECK(wgslc_packages_add_package(packages, "a", &package, NULL) == invalid);
  CHECK(wgslc_packages_add_package(packages, "a", NULL, NULL) == invalid);
  CHECK(wgslc_packages_add_path(packages, "a", NULL, NULL) == invalid);
  CHECK(wgslc_packages_replace_module(packages, "a", NULL, NULL) == invalid);
  CHECK(wgslc_packages_invalidate_module(NULL, "a", NULL) == invalid);
  CHECK(wgslc_link(packages, "a", NULL, 1, NULL, &module, NULL) == invalid);
  CHECK(wgslc_load_request_set_error(NULL, "a") == invalid);
  wgslc_packages_free(packages);
  wgslc_packages_free(NULL);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  test_resolver_and_hot_reload();
  test_module_outlives_packages_on_disk(argv[1]);
  test_add_file_and_link_source(argv[1]);
  test_null_arguments();
  puts("passed");
  return 0;
}
