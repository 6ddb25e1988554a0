//! Installs the binary, the C libraries, the header, a pkg-config file and a CMake package.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::process::{capture_stdout, create_cargo_command, get_workspace_directory, run_checked};

const USAGE: &str = "\
usage: cargo xtask install --prefix DIRECTORY [OPTIONS]
  --libdir DIRECTORY     the library directory, inside the prefix [default: lib]
  --profile NAME         the Cargo profile to build with [default: release]
  --artifacts DIRECTORY  build nothing, and take wgslc and libwgslc_c.a from DIRECTORY

environment:
  DESTDIR  a staging directory, which is prepended to the prefix
  CC       the C compiler that links the shared library [default: cc]";

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAJOR_VERSION: &str = env!("CARGO_PKG_VERSION_MAJOR");
const BINARY: &str = "wgslc";
const HEADER: &str = "include/wgslc.h";
const ABI_VERSION_MACRO: &str = "#define WGSLC_ABI_VERSION ";
const STATIC_LIBRARY: &str = "libwgslc_c.a";
const IS_MACOS: bool = cfg!(target_os = "macos");

/// Each file of `capi/`, and its destination in the library directory.
const TEMPLATES: [(&str, &str); 5] = [
    ("wgslc.pc.in", "pkgconfig/wgslc.pc"),
    ("cmake/wgslcConfig.cmake.in", "cmake/wgslc/wgslcConfig.cmake"),
    ("cmake/wgslcConfigVersion.cmake.in", "cmake/wgslc/wgslcConfigVersion.cmake"),
    ("cmake/wgslcShaders.cmake", "cmake/wgslc/wgslcShaders.cmake"),
    ("cmake/wgslcTrimDepfile.cmake", "cmake/wgslc/wgslcTrimDepfile.cmake"),
];

struct Arguments {
    /// The prefix, with `DESTDIR` prepended.
    destination: PathBuf,
    /// Relative to the prefix.
    library_directory: PathBuf,
    profile: String,
    artifact_directory: Option<PathBuf>,
}

pub fn install_package(arguments: &[&str]) -> Result<()> {
    if arguments.iter().any(|argument| matches!(*argument, "--help" | "-h")) {
        println!("{USAGE}");
        return Ok(());
    }
    ensure!(cfg!(unix), "`cargo xtask install` requires a Unix system");
    let arguments = parse_arguments(arguments)?;
    let Arguments { destination, library_directory, .. } = &arguments;
    // Report a prefix that is not writable before the build, which takes minutes.
    create_directory(&destination.join(library_directory))?;
    let (binary, archive) = match &arguments.artifact_directory {
        Some(directory) => (directory.join(BINARY), directory.join(STATIC_LIBRARY)),
        None => build_artifacts(&arguments.profile)?,
    };
    let (binary_contents, archive_contents) = (read_file(&binary)?, read_file(&archive)?);
    let temp_directory = tempfile::tempdir()?;
    let system_libraries = query_system_libraries(temp_directory.path())?;
    let source_directory = get_workspace_directory().join("capi");
    let header = String::from_utf8(read_file(&source_directory.join(HEADER))?)?;
    let abi_version = header.lines().find_map(|line| line.strip_prefix(ABI_VERSION_MACRO));
    let abi_version = abi_version.with_context(|| format!("{HEADER} has no ABI version"))?;
    let file_name = format_shared_library_name(&format!(".{abi_version}"));
    let soname = if IS_MACOS { format!("@rpath/{file_name}") } else { file_name.clone() };
    let shared_library =
        link_shared_library(&archive, &soname, &system_libraries, temp_directory.path())?;

    install_file(&destination.join("bin").join(BINARY), &binary_contents, 0o755)?;
    install_file(&destination.join(HEADER), header.as_bytes(), 0o644)?;
    let directory = destination.join(library_directory);
    install_file(&directory.join(STATIC_LIBRARY), &archive_contents, 0o644)?;
    install_file(&directory.join(&file_name), &read_file(&shared_library)?, 0o755)?;
    install_link(&directory.join(format_shared_library_name("")), &file_name)?;

    let variables = [
        ("@VERSION@", VERSION),
        ("@MAJOR_VERSION@", MAJOR_VERSION),
        ("@LIBDIR@", &library_directory.to_string_lossy().replace(' ', "\\ ")),
        ("@LIBDIR_TO_PREFIX@", &vec![".."; library_directory.components().count()].join("/")),
        ("@SHARED_LIBRARY@", &file_name),
        ("@SONAME@", &soname),
        ("@SYSTEM_LIBRARIES@", &system_libraries),
    ];
    for (template, path) in TEMPLATES {
        let text = String::from_utf8(read_file(&source_directory.join(template))?)?;
        let text = variables.iter().fold(text, |text, (name, value)| text.replace(name, value));
        install_file(&directory.join(path), text.as_bytes(), 0o644)?;
    }
    Ok(())
}

fn parse_arguments(arguments: &[&str]) -> Result<Arguments> {
    let (mut prefix, mut libdir, mut profile, mut artifacts) = (None, None, None, None);
    let mut arguments = arguments.iter().copied();
    while let Some(argument) = arguments.next() {
        let (name, value) = match argument.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (argument, arguments.next()),
        };
        let option = match name {
            "--prefix" => &mut prefix,
            "--libdir" => &mut libdir,
            "--profile" => &mut profile,
            "--artifacts" => &mut artifacts,
            _ => bail!("unknown option `{name}`\n{USAGE}"),
        };
        let value = value.filter(|value| !value.is_empty());
        *option = Some(value.with_context(|| format!("`{name}` requires a value"))?);
    }
    ensure!(profile.is_none() || artifacts.is_none(), "`--profile` conflicts with `--artifacts`");

    let prefix = prefix.with_context(|| format!("`--prefix` is required\n{USAGE}"))?;
    let prefix = std::path::absolute(prefix)?;
    let libdir = libdir.unwrap_or("lib");
    let absolute_libdir = prefix.join(libdir);
    // The package finds the prefix from the library directory, so that it can be moved.
    let library_directory = absolute_libdir
        .strip_prefix(&prefix)
        .ok()
        .filter(|path| path.components().all(|part| matches!(part, Component::Normal(_))))
        .with_context(|| format!("`--libdir {libdir}` is not inside {}", prefix.display()))?;
    let library_directory = library_directory.components().collect();
    let destination = match std::env::var_os("DESTDIR").filter(|value| !value.is_empty()) {
        Some(staging_directory) => Path::new(&staging_directory).join(prefix.strip_prefix("/")?),
        None => prefix,
    };
    Ok(Arguments {
        destination,
        library_directory,
        profile: profile.unwrap_or("release").into(),
        artifact_directory: artifacts.map(PathBuf::from),
    })
}

/// Returns the paths of the binary and of the static library.
fn build_artifacts(profile: &str) -> Result<(PathBuf, PathBuf)> {
    let build_artifact = |arguments: &[&str], file_name: &str| {
        let mut cargo = create_cargo_command();
        cargo.current_dir(get_workspace_directory()).args(arguments);
        cargo.args(["--locked", "--profile", profile, "--message-format=json-render-diagnostics"]);
        let path = capture_stdout(&mut cargo)?.lines().rev().find_map(|line| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            let mut paths = message["filenames"].as_array()?.iter();
            paths.find_map(|path| {
                path.as_str().map(PathBuf::from).filter(|path| path.ends_with(file_name))
            })
        });
        path.with_context(|| format!("cargo did not report the path of {file_name}"))
    };
    // Cargo applies LTO only if `rlib` is not among the crate types.
    let library = ["rustc", "--package", "wgslc-capi", "--lib", "--crate-type", "staticlib"];
    let binary = ["build", "--package", "wgslc", "--bin", BINARY];
    Ok((build_artifact(&binary, BINARY)?, build_artifact(&library, STATIC_LIBRARY)?))
}

/// Returns the linker flags of Rust's standard library. No other dependency links a native library.
fn query_system_libraries(temp_directory: &Path) -> Result<String> {
    let list = temp_directory.join("native-static-libs");
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["-", "--crate-type=staticlib", "--out-dir"]).arg(temp_directory);
    rustc.arg(format!("--print=native-static-libs={}", list.display())).stdin(Stdio::null());
    let output = rustc.output().context("cannot start `rustc`")?;
    ensure!(output.status.success(), "`rustc` failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(read_file(&list)?)?.trim().to_owned())
}

fn format_shared_library_name(suffix: &str) -> String {
    if IS_MACOS { format!("libwgslc_c{suffix}.dylib") } else { format!("libwgslc_c.so{suffix}") }
}

/// Links `archive` into a shared library that has a SONAME, and returns its path.
///
/// Cargo's own shared library must have no SONAME: a program that links it in `target/` would look
/// for a file of that name, which Cargo does not create.
fn link_shared_library(
    archive: &Path,
    soname: &str,
    system_libraries: &str,
    temp_directory: &Path,
) -> Result<PathBuf> {
    let output = temp_directory.join(format_shared_library_name(""));
    let mut cc = Command::new(std::env::var_os("CC").unwrap_or_else(|| "cc".into()));
    cc.current_dir(temp_directory).arg("-shared").arg("-o").arg(&output);
    let archive = std::path::absolute(archive)?;
    if IS_MACOS {
        cc.args(["-install_name", soname, "-Wl,-dead_strip"]);
        cc.args(["-Wl,-exported_symbol,_wgslc_*", "-force_load"]).arg(archive);
    } else {
        fs::write(temp_directory.join("exports.map"), "{ global: wgslc_*; local: *; };\n")?;
        cc.arg(format!("-Wl,-soname,{soname}"));
        cc.args(["-Wl,--version-script=exports.map,--gc-sections,--as-needed"]);
        cc.args(["-Wl,-z,defs,-z,relro,-z,now,-z,noexecstack", "-Wl,--whole-archive"]);
        cc.arg(archive).arg("-Wl,--no-whole-archive");
    }
    run_checked(cc.args(system_libraries.split_whitespace()))?;
    Ok(output)
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn create_directory(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

/// Calls `create` with a temporary path, and renames that to `path`. A running program keeps the
/// old file, whereas writing in place would change the code that it has mapped.
fn replace_path(path: &Path, create: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    let directory = path.parent().context("an installed path should have a parent")?;
    create_directory(directory)?;
    let result = tempfile::tempdir_in(directory).and_then(|temp_directory| {
        let temp_path = temp_directory.path().join("file");
        create(&temp_path)?;
        fs::rename(temp_path, path)
    });
    result.with_context(|| format!("cannot write {}", path.display()))?;
    println!("installed {}", path.display());
    Ok(())
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn install_file(path: &Path, contents: &[u8], mode: u32) -> Result<()> {
    replace_path(path, |path| {
        fs::write(path, contents)?;
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        Ok(())
    })
}

fn install_link(path: &Path, target: &str) -> Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;
    replace_path(path, |path| symlink(target, path))
}
