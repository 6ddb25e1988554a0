//! Checks the installed files, the imported targets, the version file and pkg-config.

use std::path::Path;

use crate::support::{
    GENERATORS, PREFIX, Project, assert_error, capture_stdout, create_command,
    create_install_command, find_program, get_workspace_directory,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn read_c_example() -> String {
    std::fs::read_to_string(get_workspace_directory().join("capi/examples/compile.c")).unwrap()
}

/// Runs a build of the C example, and validates the module that it writes.
fn run_c_example(program: &Path) {
    let output = program.with_extension("spv");
    capture_stdout(create_command(program).arg(&output));
    let bytes = std::fs::read(output).unwrap();
    let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    testkit::spirv::assert_valid(&words);
}

fn read_dynamic_section(path: &Path) -> String {
    capture_stdout(create_command("readelf").env("LC_ALL", "C").arg("--dynamic").arg(path))
}

#[test]
fn shared_library_has_a_soname_and_exports_only_the_api() {
    let library = PREFIX.join("lib/libwgslc_c.so");
    assert!(read_dynamic_section(&library).contains("Library soname: [libwgslc_c.so.1]"));
    let mut nm = create_command("nm");
    let symbols = capture_stdout(nm.args(["--dynamic", "--defined-only"]).arg(library));
    assert!(symbols.contains(" wgslc_module_free\n"), "{symbols}");
    assert!(symbols.lines().all(|line| line.contains(" wgslc_")), "{symbols}");
}

#[test]
fn imported_targets_link_each_library() {
    let project = Project::with_commands(
        "find_package(wgslc REQUIRED)
         foreach(linkage shared static)
           add_executable(${linkage} main.c)
           target_link_libraries(${linkage} wgslc::${linkage})
         endforeach()",
    );
    project.write_file("main.c", &read_c_example());
    capture_stdout(&mut project.create_configure_command(GENERATORS[1]));
    capture_stdout(&mut project.create_build_command());
    for (path, is_shared) in [("build/shared", true), ("build/static", false)] {
        let program = project.get_path(path);
        assert_eq!(read_dynamic_section(&program).contains("[libwgslc_c.so.1]"), is_shared);
        run_c_example(&program);
    }
}

#[test]
fn version_file_accepts_only_compatible_requests() {
    let exact = format!("{VERSION} EXACT");
    let inclusive = format!("0.0...{VERSION}");
    let exclusive = format!("0.0...<{VERSION}");
    let newer = format!("{VERSION}.1");
    let cases = [
        (VERSION, 1),
        (&exact, 1),
        (&inclusive, 1),
        ("0.0.1", 1),
        ("0.0.1 EXACT", 0),
        ("0.0...0.0.1", 0),
        (&exclusive, 0),
        (&newer, 0),
        ("1000", 0),
    ];
    let commands = cases.map(|(request, _)| {
        format!(
            "find_package(wgslc {request} QUIET)\nmessage(STATUS \"{request}=${{wgslc_FOUND}}\")"
        )
    });
    let project = Project::with_commands(&commands.join("\n"));
    let stdout = capture_stdout(&mut project.create_configure_command(GENERATORS[0]));
    for (request, expected) in cases {
        assert!(stdout.contains(&format!("-- {request}={expected}\n")), "{request}: {stdout}");
    }
}

#[test]
fn staged_installation_with_a_nested_libdir_works_with_pkg_config_and_cmake() {
    let project = Project::with_commands(
        "add_executable(main main.c)
         target_link_libraries(main wgslc::shared)",
    );
    project.write_file("main.c", &read_c_example());
    let prefix = project.get_path("prefix");
    let mut install = create_install_command();
    install.env("DESTDIR", project.get_path("stage")).arg("--prefix").arg(&prefix);
    capture_stdout(install.arg("--libdir=lib/multiarch/"));
    assert!(!prefix.exists());
    std::fs::rename(project.get_path(&format!("stage{}", prefix.display())), &prefix).unwrap();
    let libdir = prefix.join("lib/multiarch");

    let mut cmake = project.create_configure_command(GENERATORS[0]);
    capture_stdout(cmake.arg(format!("-Dwgslc_DIR={}/cmake/wgslc", libdir.display())));
    capture_stdout(&mut project.create_build_command());
    assert!(read_dynamic_section(&project.get_path("build/main")).contains("lib/multiarch"));
    run_c_example(&project.get_path("build/main"));

    let query_package = |options: &[&str]| {
        let mut command = create_command(find_program("pkg-config"));
        command.env("PKG_CONFIG_PATH", libdir.join("pkgconfig"));
        capture_stdout(command.args(options).arg("wgslc")).trim().to_owned()
    };
    assert_eq!(query_package(&["--modversion"]), VERSION);
    // The flags are escaped for a shell.
    let build_program = |flags: String| {
        let script = format!("cc main.c -o program {flags} -Wl,-rpath,\"$0\"");
        let mut shell = create_command("sh");
        capture_stdout(shell.current_dir(project.get_path("")).args(["-c", &script]).arg(&libdir));
        run_c_example(&project.get_path("program"));
    };
    build_program(query_package(&["--cflags", "--libs"]));
    std::fs::remove_file(libdir.join("libwgslc_c.so")).unwrap();
    build_program(query_package(&["--cflags", "--libs", "--static"]) + " -nodefaultlibs");
}

#[test]
fn invalid_arguments_are_errors() {
    let project = Project::new();
    let cases: [(&[&str], &str); 6] = [
        (&[], "`--prefix` is required"),
        (&["--prefix"], "`--prefix` requires a value"),
        (&["--prefix=a", "--bindir=b"], "unknown option `--bindir`"),
        (&["--prefix=a", "--libdir=../lib"], "`--libdir ../lib` is not inside"),
        (&["--prefix=a", "--profile=dev"], "`--profile` conflicts with `--artifacts`"),
        (&["--prefix=a", "--artifacts=missing"], "cannot read missing/wgslc"),
    ];
    for (arguments, expected) in cases {
        let mut command = create_install_command();
        assert_error(command.current_dir(project.get_path("")).args(arguments), expected);
    }
}
