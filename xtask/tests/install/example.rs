//! Builds a copy of `examples/cmake` with the sanitizers, and runs it on the Vulkan device.

use std::path::Path;

use testkit::{build_tools, driver, tools, validation_layer};

use crate::support::{
    GENERATORS, Project, assert_error, capture_output, capture_stdout, create_command,
    get_workspace_directory,
};

const COMPILER_FLAGS: &str = "-DCMAKE_CXX_FLAGS=-g -Wall -Wextra -Wpedantic -Werror \
    -fsanitize=address,undefined -fno-sanitize-recover=all";

#[test]
fn example_computes_the_expected_result_under_the_sanitizers() {
    let project = Project::new();
    let source = get_workspace_directory().join("examples/cmake/.");
    capture_stdout(create_command("cp").arg("-R").arg(source).arg(project.get_path("")));

    let lavapipe =
        driver::find_installed_lavapipe().filter(|_| driver::get_requested_device().is_none());
    let loader = match lavapipe {
        Some(_) => tools::get_conda_prefix().join("lib/libvulkan.so.1"),
        // The unversioned link is absent unless the system has the development package.
        None => capture_stdout(create_command("cc").arg("-print-file-name=libvulkan.so.1"))
            .trim()
            .into(),
    };
    let headers = build_tools::find_vulkan_headers().expect("run `cargo xtask setup`");
    let mut cmake = project.create_configure_command(GENERATORS[0]);
    cmake.arg(format!("-DVulkan_LIBRARY={}", loader.display()));
    cmake.arg(format!("-DVulkan_INCLUDE_DIR={}", headers.display()));
    capture_stdout(cmake.arg(COMPILER_FLAGS));
    capture_stdout(&mut project.create_build_command());

    let mut program = create_command(project.get_path("build/particles"));
    program.arg(project.get_path("shaders")).env("ASAN_OPTIONS", "detect_leaks=1");
    // LeakSanitizer would report the global allocations of a driver that has been unloaded.
    program.env("VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1");
    // Lavapipe creates this listener for each shader that it compiles, and never frees it.
    project.write_file("leaks.supp", "leak:llvm::JITEventListener::createIntelJITEventListener\n");
    program.current_dir(project.get_path("")).env("LSAN_OPTIONS", "suppressions=leaks.supp");
    if let Some(manifest) = &lavapipe {
        program.env("VK_DRIVER_FILES", manifest);
    }
    if lavapipe.is_some() && validation_layer::is_installed() {
        // The layer writes its messages to standard output.
        program.env("VK_ADD_LAYER_PATH", validation_layer::get_manifest_directory());
        program.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    }
    let (stdout, stderr) = capture_output(&mut program, true);
    assert_eq!(stdout, "64 particles match the CPU's\n", "{stderr}");

    // The program reads this shader at run time, and detects a wrong result.
    replace_text(&project.get_path("shaders/energy.wesl"), "0.5 *", "0.25 *");
    assert_error(&mut program, "particle 0 differs");
}

fn replace_text(path: &Path, from: &str, to: &str) {
    std::fs::write(path, std::fs::read_to_string(path).unwrap().replace(from, to)).unwrap();
}
