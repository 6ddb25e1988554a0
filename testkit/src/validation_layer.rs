//! Turns the messages of Vulkan's validation layer into test failures.
//!
//! An instance needs both flags: with `InstanceFlags::VALIDATION` wgpu loads the layer, and with `DEBUG`
//! it logs the messages, on the thread of the offending call. Other instances do not load the layer.
#![expect(unsafe_code, reason = "calls the Vulkan loader")]

use std::cell::RefCell;
use std::ffi::CStr;
use std::io::Write;
use std::sync::LazyLock;

use libloading::Library;

use crate::{driver, tools};

const LAYER_NAME: &CStr = c"VK_LAYER_KHRONOS_validation";

thread_local! {
    /// `Some` during a call of [`capture_messages`].
    static CAPTURED_MESSAGES: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Loads Vulkan as [`driver::load_vulkan`] does, and installs a logger that aborts the process on
/// any warning or error of the layer outside [`capture_messages`]. Call it before creating an instance.
///
/// Returns whether the layer is installed. If not, it is reported as not run, which fails `.ci/run`.
pub fn enable() -> bool {
    static STATE: LazyLock<(Library, bool)> = LazyLock::new(|| {
        if is_installed() && driver::get_requested_device().is_none() {
            // SAFETY: as in `driver::load_vulkan`, the loader is not loaded yet.
            unsafe { std::env::set_var("VK_ADD_LAYER_PATH", get_manifest_directory()) };
        }
        let loader = driver::load_vulkan()
            .unwrap_or_else(|reason| panic!("{reason}\nrun `cargo xtask setup` to install one"));
        log::set_logger(&Logger).expect("no other logger should be installed");
        log::set_max_level(log::LevelFilter::Warn);
        let has_layer = find_layer(&loader).expect("the loader should enumerate layers");
        if !has_layer {
            write_uncaptured("not run: the checks of Vulkan's validation layer\n");
        }
        (loader, has_layer)
    });
    STATE.1
}

/// Runs `function`, and returns its result and the messages that the layer reported on this thread.
pub fn capture_messages<T>(function: impl FnOnce() -> T) -> (T, Vec<String>) {
    let outer_messages = CAPTURED_MESSAGES.replace(Some(Vec::new()));
    let result = function();
    (result, CAPTURED_MESSAGES.replace(outer_messages).unwrap_or_default())
}

/// Returns whether `cargo xtask setup` has installed the layer.
pub fn is_installed() -> bool {
    get_manifest_directory().join("VkLayer_khronos_validation.json").is_file()
}

/// The directory of the layer that `cargo xtask setup` installs.
pub fn get_manifest_directory() -> std::path::PathBuf {
    tools::get_conda_prefix().join("share/vulkan/explicit_layer.d")
}

/// Bypasses the test runner's output capture, which an abort would discard.
fn write_uncaptured(text: &str) {
    std::io::stderr().write_all(text.as_bytes()).expect("standard error should be open");
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record) {
        // wgpu-hal formats a debug messenger's message as "TYPE [ID_NAME (0xID)]\n\tTEXT".
        let message = record.args().to_string();
        let is_from_layer = record.target().starts_with("wgpu_hal::vulkan")
            && message.contains(")]\n\t")
            && !message.contains("[Loader Message");
        if !is_from_layer {
            return eprintln!("{}: {message}", record.target());
        }
        CAPTURED_MESSAGES.with_borrow_mut(|captured| match captured {
            Some(messages) => messages.push(message),
            // wgpu-hal catches a panic here, so it would not fail the test.
            None => {
                let thread = std::thread::current();
                let name = thread.name().unwrap_or("an unnamed thread");
                write_uncaptured(&format!("\nVulkan's validation layer, in {name}: {message}\n"));
                std::process::abort();
            }
        });
    }

    fn flush(&self) {}
}

/// `VkLayerProperties`.
#[derive(Clone)]
#[repr(C)]
struct LayerProperties {
    name: [u8; 256],
    versions: [u32; 2],
    description: [u8; 256],
}

/// wgpu omits a layer that the loader does not list, without an error.
fn find_layer(loader: &Library) -> Result<bool, libloading::Error> {
    type Enumerate = unsafe extern "system" fn(&mut u32, *mut LayerProperties) -> i32;
    let empty = LayerProperties { name: [0; 256], versions: [0; 2], description: [0; 256] };
    let mut count = 0;
    // SAFETY: the signature is that of `vulkan_core.h`, and `layers` has `count` elements.
    let layers = unsafe {
        let enumerate = loader.get::<Enumerate>(b"vkEnumerateInstanceLayerProperties")?;
        enumerate(&mut count, std::ptr::null_mut());
        let mut layers = vec![empty; count as usize];
        enumerate(&mut count, layers.as_mut_ptr());
        layers
    };
    Ok(layers.iter().any(|layer| layer.name.starts_with(LAYER_NAME.to_bytes_with_nul())))
}
