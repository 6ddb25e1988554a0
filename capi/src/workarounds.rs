//! Driver workarounds, and their selection by driver or by profile.

use std::ffi::c_char;

use wgslc::{Driver, OperatingSystem, Workarounds, catch_panic};

use crate::WgslcStatus;
use crate::extensible::{Extensible, read_extensible, read_flags};
use crate::ffi::{Failure, Result, check_non_null, read_enum, read_string};

const WORKAROUND_FLAG_CAPACITY: usize = 128;

/// The operating system that this library was built for.
pub const WGSLC_OPERATING_SYSTEM_CURRENT: u32 = 0;
/// Android.
pub const WGSLC_OPERATING_SYSTEM_ANDROID: u32 = 1;
/// Windows.
pub const WGSLC_OPERATING_SYSTEM_WINDOWS: u32 = 2;
/// Any other operating system, such as Linux.
pub const WGSLC_OPERATING_SYSTEM_OTHER: u32 = 3;

/// Rewrites that avoid driver bugs. Each member enables one.
#[repr(C)]
pub struct WgslcWorkarounds {
    flags: [u8; WORKAROUND_FLAG_CAPACITY],
}

impl WgslcWorkarounds {
    pub(crate) fn to_workarounds(&self) -> Result<Workarounds> {
        read_flags("WgslcWorkarounds", Workarounds::FLAGS, &self.flags)
    }
}

/// The identity of a Vulkan driver.
#[repr(C)]
pub struct WgslcDriver {
    /// `VkPhysicalDeviceProperties::vendorID`.
    pub vendor_id: u32,
    /// `VkPhysicalDeviceProperties::deviceID`.
    pub device_id: u32,
    /// `VkPhysicalDeviceDriverProperties::driverID`, or 0 if the device does not report it.
    pub driver_id: u32,
    /// `VkPhysicalDeviceProperties::driverVersion`.
    pub driver_version: u32,
    /// One of the `WGSLC_OPERATING_SYSTEM_` values.
    pub operating_system: u32,
}

// SAFETY: each member is an integer, a `bool` or a raw pointer, or a structure of those.
unsafe impl Extensible for WgslcDriver {
    const MIN_SIZE: usize = size_of::<[u32; 5]>();
}

/// Stores in `*workarounds` those that `driver` needs, together with the default ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_workarounds_for_driver_sized(
    driver: *const WgslcDriver,
    driver_size: usize,
    workarounds: *mut WgslcWorkarounds,
) -> WgslcStatus {
    let systems = [
        (WGSLC_OPERATING_SYSTEM_CURRENT, OperatingSystem::CURRENT),
        (WGSLC_OPERATING_SYSTEM_ANDROID, OperatingSystem::Android),
        (WGSLC_OPERATING_SYSTEM_WINDOWS, OperatingSystem::Windows),
        (WGSLC_OPERATING_SYSTEM_OTHER, OperatingSystem::Other),
    ];
    let select = || {
        let WgslcDriver { vendor_id, device_id, driver_id, driver_version, operating_system } =
            unsafe { read_extensible("driver", driver, driver_size)? };
        let operating_system = read_enum("operating_system", operating_system, &systems)?;
        let driver = Driver { vendor_id, device_id, driver_id, driver_version, operating_system };
        Ok(Workarounds::for_driver(driver))
    };
    unsafe { write_workarounds(workarounds, select) }
}

/// Stores in `*workarounds` those of a profile, such as "qualcomm", "all" or "none".
/// An unknown `profile` is an invalid argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_workarounds_for_profile(
    profile: *const c_char,
    workarounds: *mut WgslcWorkarounds,
) -> WgslcStatus {
    let select = || {
        let name = unsafe { read_string("profile", profile)? };
        Workarounds::for_profile(name)
            .ok_or_else(|| Failure::invalid_argument(format!("there is no profile `{name}`")))
    };
    unsafe { write_workarounds(workarounds, select) }
}

unsafe fn write_workarounds(
    result: *mut WgslcWorkarounds,
    select: impl FnOnce() -> Result<Workarounds>,
) -> WgslcStatus {
    let outcome: Result<()> = catch_panic(|| {
        check_non_null("workarounds", result)?;
        let selected = select()?;
        let flags = std::array::from_fn(|index| {
            Workarounds::FLAGS.get(index).is_some_and(|flag| flag.get(selected)).into()
        });
        // SAFETY: the caller's pointer is writable, since it is not null.
        unsafe { result.write(WgslcWorkarounds { flags }) };
        Ok(())
    });
    outcome.map_or_else(|failure| failure.status, |()| WgslcStatus::Ok)
}
