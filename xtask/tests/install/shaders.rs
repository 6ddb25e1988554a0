//! Checks `wgslc_add_shaders()` with Make and with Ninja.

use std::time::Duration;

use crate::support::{GENERATORS, Project, assert_error, capture_stdout, create_command};

const ENTRY_POINT: &str = "@compute @workgroup_size(SIZE) fn main() {}";

/// Builds `project`, and returns the sorted names of the shaders that were compiled.
fn build_shaders(project: &Project) -> Vec<String> {
    let stdout = capture_stdout(&mut project.create_build_command());
    // File times have the granularity of the kernel's timer, and the next edit must be newer.
    std::thread::sleep(Duration::from_millis(20));
    let names = stdout.lines().filter_map(|line| line.split_once("Compiling shader "));
    let mut names: Vec<_> = names.map(|(_, name)| name.to_owned()).collect();
    names.sort();
    names
}

#[test]
fn edit_rebuilds_exactly_the_shaders_that_import_the_module() {
    for generator in GENERATORS {
        // The Makefiles of CMake 3.25 break if the name of the binary subdirectory has a space.
        let project = Project::with_commands("add_subdirectory(\"sub directory\" binary)");
        let write_file =
            |path, text: &str| project.write_file(&format!("sub directory/{path}"), text);
        write_file(
            "CMakeLists.txt",
            "wgslc_add_shaders(s EMBED TYPES SOURCES a.wesl \"b 2.wesl\" c.wesl
               PACKAGES \"library=library root\")",
        );
        write_file("a.wesl", &format!("import package::tile::SIZE; {ENTRY_POINT}"));
        write_file("b 2.wesl", &format!("import library::base::SIZE; {ENTRY_POINT}"));
        write_file("c.wesl", &format!("const SIZE = 1; {ENTRY_POINT}"));
        write_file("tile.wesl", "const SIZE = library::base::SIZE;");
        write_file("library root/base.wesl", "const SIZE = 2;");
        capture_stdout(&mut project.create_configure_command(generator));
        let assert_rebuilds =
            |expected: &[&str]| assert_eq!(build_shaders(&project), expected, "{generator:?}");
        assert_rebuilds(&["s/a", "s/b 2", "s/c"]);
        assert_rebuilds(&[]);

        write_file("library root/base.wesl", "const SIZE = 3;");
        assert_rebuilds(&["s/a", "s/b 2"]);
        write_file("tile.wesl", "const SIZE = undeclared;");
        assert_error(&mut project.create_build_command(), "tile.wesl:1:14");
        write_file("tile.wesl", "const SIZE = 4;");
        assert_rebuilds(&["s/a"]);
        assert_rebuilds(&[]);

        write_file("a.wesl", &format!("const SIZE = 5; {ENTRY_POINT}"));
        std::fs::remove_file(project.get_path("sub directory/tile.wesl")).unwrap();
        assert_rebuilds(&["s/a"]);
    }
}

#[test]
fn options_reach_the_compiler_and_headers_reach_the_program() {
    for generator in GENERATORS {
        let project = Project::with_commands(
            "wgslc_add_shaders(wide TYPES SOURCES math.wesl OUTPUT_DIRECTORY \"out put/permuted\"
               DEFINES WIDE \"$<1:TALL;DEEP>\" $<0:UNUSED> DIALECT wgpu
               OPTIONS --spirv-version 1.5 $<0:--unknown>)
             wgslc_add_shaders(plain EMBED SOURCES other/math.wgsl INCLUDES common.wgsl)
             add_executable(main main.c)
             target_link_libraries(main wide plain)",
        );
        let declarations = "@if(WIDE && TALL && DEEP && !UNUSED) const SIZE = 64u;
            @else const SIZE = 8u; var<private> wgpu_only: f64;";
        project.write_file("math.wesl", &format!("{declarations} {ENTRY_POINT}"));
        project.write_file("other/math.wgsl", ENTRY_POINT);
        project.write_file("common.wgsl", "const SIZE = 1;");
        project.write_file(
            "main.c",
            r#"#include <math.h>
               #include <stdio.h>
               #include "permuted/math.types.h"
               #include "plain/math.h"
               int main(void) {
                 printf("%u %x %d", Math_main_WORKGROUP_SIZE_X, math_spv[0], !isnan(1.0));
               }"#,
        );
        capture_stdout(&mut project.create_configure_command(generator));
        assert_eq!(build_shaders(&project), ["plain/math", "wide/math"]);
        let stdout = capture_stdout(&mut create_command(project.get_path("build/main")));
        assert_eq!(stdout, "64 7230203 1");
        let module = std::fs::read(project.get_path("build/out put/permuted/math.spv")).unwrap();
        assert_eq!(module[4..8], 0x0001_0500u32.to_le_bytes());

        project.write_file("common.wgsl", "const SIZE = 2;");
        assert_eq!(build_shaders(&project), ["plain/math"]);
    }
}

#[test]
fn invalid_calls_are_configuration_errors() {
    let cases = [
        ("s SOURCES a/x.wgsl b/x.wesl", "two shaders have the same output"),
        ("s SOURCES x.wgsl PACKAGES library", "expected NAME=PATH in PACKAGES, found \"library\""),
        ("s x.wgsl", "unexpected arguments: x.wgsl"),
        ("s EMBED", "SOURCES is missing or empty"),
        ("s SOURCES x.wgsl DIALECT", "DIALECT requires a value"),
    ];
    let project = Project::with_commands("include(call.cmake)");
    for (arguments, expected) in cases {
        project.write_file("call.cmake", &format!("wgslc_add_shaders({arguments})"));
        assert_error(&mut project.create_configure_command(GENERATORS[0]), expected);
    }
}
