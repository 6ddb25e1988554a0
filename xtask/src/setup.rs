//! Installs missing tools into a per-user conda prefix, under a file lock. Without conda, the SPIR-V
//! validator is built from source and the other tools come from Debian's packages.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use testkit::{build_tools, driver, spirv, tools, validation_layer};

use crate::process::{create_cargo_command, is_installed, run_checked};

/// The Vulkan driver that a command requires.
#[derive(Clone, Copy, PartialEq)]
pub enum DriverRequirement {
    Any,
    /// The execution suite has cases that time out on the lavapipe of older distributions.
    CurrentLavapipe,
}

/// Locks the tools directory, which all checkouts share, until the returned file is dropped.
fn lock_tools_directory() -> Result<File> {
    let directory = tools::get_root_directory();
    std::fs::create_dir_all(&directory)
        .with_context(|| format!("cannot create {}", directory.display()))?;
    let lock = File::create(directory.join("lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// Installs every missing tool that `cargo test` requires.
pub fn install_all_tools(requirement: DriverRequirement) -> Result<()> {
    install_test_tools(requirement)?;
    install_build_tools()
}

/// Installs the missing tools with which the tests build programs against the installed package.
fn install_build_tools() -> Result<()> {
    let _lock = lock_tools_directory()?;
    // Whether each is installed, and its packages in conda-forge and in Debian.
    let requirements = [
        (build_tools::find_program("cmake").is_some(), "cmake", "cmake"),
        (build_tools::find_program("ninja").is_some(), "ninja", "ninja-build"),
        (build_tools::find_program("make").is_some(), "make", "make"),
        (build_tools::find_program("pkg-config").is_some(), "pkg-config", "pkg-config"),
        (build_tools::find_vulkan_headers().is_some(), "libvulkan-headers", "libvulkan-dev"),
    ];
    let missing = requirements.into_iter().filter(|(is_present, ..)| !is_present);
    let (conda, debian): (Vec<_>, Vec<_>) =
        missing.map(|(_, conda, debian)| (conda, debian)).unzip();
    if conda.is_empty() {
        return Ok(());
    }
    install_packages_into(&build_tools::get_prefix(), &conda, || install_with_apt(&debian))
}

/// Installs Cppcheck if it is missing, and returns a command that runs it.
pub fn install_cppcheck() -> Result<Command> {
    const NAME: &str = "cppcheck";
    let _lock = lock_tools_directory()?;
    if build_tools::find_program(NAME).is_none() {
        install_packages_into(&build_tools::get_prefix(), &[NAME], || install_with_apt(&[NAME]))?;
    }
    Ok(Command::new(build_tools::find_program(NAME).context("cannot find `cppcheck`")?))
}

/// Installs Debian's cmake-lint if it is missing, and returns a command that runs it.
pub fn install_cmake_lint() -> Result<Command> {
    const NAME: &str = "cmake-lint";
    let _lock = lock_tools_directory()?;
    if !is_installed(NAME) {
        install_with_apt(&["cmake-format"])?;
    }
    Ok(Command::new(NAME))
}

/// Installs a SPIR-V validator, a Vulkan driver and its validation layer, if they are missing.
pub fn install_test_tools(requirement: DriverRequirement) -> Result<()> {
    let _lock = lock_tools_directory()?;
    let validator = format!("spirv-tools>={}", spirv::MIN_VALIDATOR_YEAR);
    if spirv::find_validator().is_err() {
        install_packages(&[&validator], build_validator)?;
    }

    let has_driver = driver::load_vulkan().is_ok();
    let needs_lavapipe = requirement == DriverRequirement::CurrentLavapipe
        && driver::find_installed_lavapipe().is_none();
    if driver::get_requested_device().is_none() && (needs_lavapipe || !has_driver) {
        let fallback = || {
            if has_driver {
                Ok(())
            } else {
                install_with_apt(&["mesa-vulkan-drivers", "libvulkan1"])
            }
        };
        // A validator from elsewhere would load a C++ runtime that is too old for this lavapipe.
        install_packages(&[&validator, "mesa-lavapipe>=26", "libvulkan-loader"], fallback)?;
    }

    // conda-forge's layer needs conda-forge's C++ runtime, so it is not used with the system's driver.
    // The tests run without it, and report that they did.
    if is_using_installed_lavapipe() && !validation_layer::is_installed() {
        install_packages(&["vulkan-validation-layers"], || Ok(()))?;
    }

    // This process may have loaded libraries that were just replaced, so a new process checks them.
    run_checked(Command::new(std::env::current_exe()?).arg("tools"))
}

fn is_using_installed_lavapipe() -> bool {
    driver::find_installed_lavapipe().is_some() && driver::get_requested_device().is_none()
}

/// Installs Xvfb and the libraries that winit loads at run time, if any is missing. They are
/// Debian's, since conda-forge has no X server.
pub fn install_x11() -> Result<()> {
    const LIBRARY_PACKAGES: [(&str, &str); 4] = [
        ("libX11-xcb.so.1", "libx11-xcb1"),
        ("libXcursor.so.1", "libxcursor1"),
        ("libXi.so.6", "libxi6"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
    ];
    let _lock = lock_tools_directory()?;
    let output = Command::new("/sbin/ldconfig").arg("--print-cache").output();
    let libraries = String::from_utf8(output.context("cannot start `ldconfig`")?.stdout)?;
    let missing_libraries = LIBRARY_PACKAGES.iter().filter(|(name, _)| !libraries.contains(name));
    let mut packages: Vec<&str> = missing_libraries.map(|(_, package)| *package).collect();
    // Xvfb has no `--version`.
    if Command::new("Xvfb").arg("-help").output().is_err() {
        packages.push("xvfb");
    }
    if packages.is_empty() { Ok(()) } else { install_with_apt(&packages) }
}

/// Installs ShellCheck if it is missing, and returns a command that runs it.
pub fn install_shellcheck() -> Result<Command> {
    const NAME: &str = "shellcheck";
    let _lock = lock_tools_directory()?;
    let conda_path = tools::get_conda_prefix().join("bin").join(NAME);
    if !conda_path.is_file() && !is_installed(NAME) {
        install_packages(&[NAME], || install_with_apt(&[NAME]))?;
    }
    Ok(if conda_path.is_file() { Command::new(conda_path) } else { Command::new(NAME) })
}

/// Prints the validator and the driver that the tests will use. A missing one is an error.
pub fn print_tools() -> Result<()> {
    let version = spirv::find_validator().map_err(|reason| anyhow!(reason))?;
    driver::load_vulkan().map_err(|reason| anyhow!(reason))?;
    let is_lavapipe = is_using_installed_lavapipe();
    let driver = if is_lavapipe { "conda-forge's lavapipe" } else { "the system's Vulkan driver" };
    eprintln!("using SPIRV-Tools {version} and {driver}");
    Ok(())
}

/// Installs conda-forge's `packages`, or runs `fallback` if that fails.
fn install_packages(packages: &[&str], fallback: impl FnOnce() -> Result<()>) -> Result<()> {
    install_packages_into(&tools::get_conda_prefix(), packages, fallback)
}

fn install_packages_into(
    prefix: &Path,
    packages: &[&str],
    fallback: impl FnOnce() -> Result<()>,
) -> Result<()> {
    install_with_conda(prefix, packages).or_else(|error| {
        eprintln!("cannot install {} from conda-forge: {error:#}", packages.join(", "));
        fallback()
    })
}

fn install_with_conda(prefix: &Path, packages: &[&str]) -> Result<()> {
    let client = ["micromamba", "mamba", "conda"].into_iter().find(|name| is_installed(name));
    let client = client.context("none of micromamba, mamba and conda is installed")?;
    eprintln!("installing {} into {}", packages.join(", "), prefix.display());
    run_checked(
        Command::new(client)
            .arg(if prefix.join("conda-meta").is_dir() { "install" } else { "create" })
            .args([
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(prefix)
            .args(packages),
    )
}

/// Builds the SPIRV-Tools sources in the `spirv-tools-sys` crate into a shared library.
fn build_validator() -> Result<()> {
    eprintln!("building SPIRV-Tools from source, which takes several minutes");
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("spirv-tools/Cargo.toml");
    let target_directory = tools::get_root_directory().join("build");
    run_checked(
        create_cargo_command()
            .args(["build", "--release", "--locked", "--manifest-path"])
            .arg(manifest)
            .arg("--target-dir")
            .arg(&target_directory),
    )?;

    // The linker extracts only the archive members that these undefined symbols reference.
    let prefix = if cfg!(target_os = "macos") { "_" } else { "" };
    let undefined_symbol_flags =
        spirv::REQUIRED_EXPORTS.map(|name| format!("-Wl,-u,{prefix}{name}"));
    run_checked(
        Command::new(std::env::var_os("CXX").unwrap_or_else(|| "c++".into()))
            .arg("-shared")
            .args(undefined_symbol_flags)
            .arg(target_directory.join("release/libspirv_tools_archive.a"))
            .arg("-o")
            .arg(tools::get_built_validator_path()),
    )?;
    Ok(std::fs::remove_dir_all(target_directory)?)
}

fn install_with_apt(packages: &[&str]) -> Result<()> {
    let names = packages.join(", ");
    ensure!(
        is_installed("apt-get"),
        "cannot install Debian's {names} without apt-get; install the equivalent packages"
    );
    eprintln!("installing Debian's {names}");
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let run_apt_get = |arguments: &[&str]| {
        let mut command = Command::new(if is_root { "apt-get" } else { "sudo" });
        run_checked(command.args((!is_root).then_some("apt-get")).args(arguments))
    };
    run_apt_get(&["update"])?;
    run_apt_get(&[&["install", "--yes", "--no-install-recommends"], packages].concat())
}
