//! Chooses the Vulkan loader and driver that this process uses.
//!
//! The lavapipe that `cargo xtask setup` installed has priority, so that results are the same on
//! every machine. Without one, or with `WGSLC_GPU` set, the system's drivers are used.
#![expect(unsafe_code, reason = "calls the Vulkan loader")]

use std::ffi::c_void;
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use libloading::Library;

use crate::tools;

/// Selects the system's device whose name contains this text, such as `WGSLC_GPU=nvidia`.
pub const DEVICE_VARIABLE: &str = "WGSLC_GPU";

const LOADER: &str = if cfg!(windows) {
    "vulkan-1.dll"
} else if cfg!(target_os = "macos") {
    "libvulkan.dylib"
} else {
    "libvulkan.so.1"
};

/// Returns the value of [`DEVICE_VARIABLE`] in lower case, if it is set.
pub fn get_requested_device() -> Option<String> {
    std::env::var(DEVICE_VARIABLE).ok().map(|name| name.to_lowercase())
}

/// Returns the ICD manifest of the lavapipe that `cargo xtask setup` installed, if any.
pub fn find_installed_lavapipe() -> Option<PathBuf> {
    let manifests = tools::get_conda_prefix().join("share/vulkan/icd.d").read_dir().ok()?;
    let mut manifests = manifests.flatten();
    let lavapipe = manifests.find(|file| file.file_name().to_string_lossy().starts_with("lvp_icd"));
    Some(lavapipe?.path())
}

/// Loads the Vulkan loader and checks that it has a device.
///
/// While the library stays loaded, wgpu's `dlopen` of the same name resolves to it.
pub fn load_vulkan() -> Result<Library, String> {
    let lavapipe = find_installed_lavapipe().filter(|_| get_requested_device().is_none());
    let path = match lavapipe {
        Some(manifest) => {
            // SAFETY: Rust's own reads of the environment take a lock, and the C libraries that
            // read it without one are loaded only after this.
            unsafe { std::env::set_var("VK_DRIVER_FILES", manifest) };
            tools::get_conda_prefix().join("lib").join(LOADER)
        }
        None => LOADER.into(),
    };
    // SAFETY: the loader's initializers have no preconditions.
    let loader = unsafe { Library::new(path) };
    let loader = loader.map_err(|error| format!("no Vulkan loader was found: {error}"))?;
    match count_devices(&loader) {
        Ok(0) => Err("no Vulkan driver with a device was found".to_owned()),
        Ok(_) => Ok(loader),
        Err(error) => Err(format!("the Vulkan loader is unusable: {error}")),
    }
}

/// `VkInstanceCreateInfo`.
#[repr(C)]
struct InstanceCreateInfo {
    structure_type: i32,
    next: *const c_void,
    flags: u32,
    application: *const c_void,
    layer_count: u32,
    layers: *const c_void,
    extension_count: u32,
    extensions: *const c_void,
}

fn count_devices(loader: &Library) -> Result<u32, libloading::Error> {
    type Instance = *mut c_void;
    type Create =
        unsafe extern "system" fn(&InstanceCreateInfo, *const c_void, &mut Instance) -> i32;
    type Enumerate = unsafe extern "system" fn(Instance, &mut u32, *mut c_void) -> i32;
    type Destroy = unsafe extern "system" fn(Instance, *const c_void);

    let info = InstanceCreateInfo {
        structure_type: 1,
        next: null(),
        flags: 0,
        application: null(),
        layer_count: 0,
        layers: null(),
        extension_count: 0,
        extensions: null(),
    };
    let mut instance = null_mut();
    let mut count = 0;
    // SAFETY: the signatures are those of `vulkan_core.h`; the instance is used only if created.
    unsafe {
        if loader.get::<Create>(b"vkCreateInstance")?(&info, null(), &mut instance) == 0 {
            loader.get::<Enumerate>(b"vkEnumeratePhysicalDevices")?(
                instance,
                &mut count,
                null_mut(),
            );
            loader.get::<Destroy>(b"vkDestroyInstance")?(instance, null());
        }
    }
    Ok(count)
}
