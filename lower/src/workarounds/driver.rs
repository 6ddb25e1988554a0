//! Selection of workarounds from a driver's identity. The conditions are those of Dawn.

use super::Workarounds;

/// Values of `VkPhysicalDeviceProperties::vendorID`.
mod vendor {
    pub const AMD: u32 = 0x1002;
    pub const ARM: u32 = 0x13b5;
    pub const IMAGINATION: u32 = 0x1010;
    pub const INTEL: u32 = 0x8086;
    pub const NVIDIA: u32 = 0x10de;
    pub const QUALCOMM: u32 = 0x5143;
    pub const SAMSUNG: u32 = 0x144d;
}

/// Values of `VkDriverId`.
mod driver_id {
    pub const UNKNOWN: u32 = 0;
    pub const MESA_RADV: u32 = 3;
    pub const INTEL_OPEN_SOURCE_MESA: u32 = 6;
    pub const IMAGINATION_PROPRIETARY: u32 = 7;
    pub const QUALCOMM_PROPRIETARY: u32 = 8;
    pub const ARM_PROPRIETARY: u32 = 9;
}

/// The operating system on which a driver runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperatingSystem {
    /// Android.
    Android,
    /// Windows.
    Windows,
    /// Any other, such as Linux.
    Other,
}

impl OperatingSystem {
    /// The operating system that this library was built for.
    pub const CURRENT: Self = if cfg!(target_os = "android") {
        Self::Android
    } else if cfg!(windows) {
        Self::Windows
    } else {
        Self::Other
    };
}

/// The identity of a Vulkan driver. By default it is unknown, and runs on the current system.
///
/// Fields may be added in any release, so end a literal with `..Default::default()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Driver {
    /// `VkPhysicalDeviceProperties::vendorID`.
    pub vendor_id: u32,
    /// `VkPhysicalDeviceProperties::deviceID`. No condition depends on it in this release.
    pub device_id: u32,
    /// `VkPhysicalDeviceDriverProperties::driverID`, or 0 if the device does not report it.
    pub driver_id: u32,
    /// `VkPhysicalDeviceProperties::driverVersion`. 0 counts as the oldest version.
    pub driver_version: u32,
    /// The operating system of the device.
    pub operating_system: OperatingSystem,
}

impl Default for Driver {
    fn default() -> Self {
        Self::new(0, driver_id::UNKNOWN, OperatingSystem::CURRENT)
    }
}

impl Driver {
    const fn new(vendor_id: u32, driver_id: u32, operating_system: OperatingSystem) -> Self {
        Self { vendor_id, device_id: 0, driver_id, driver_version: 0, operating_system }
    }

    /// A vendor's device that does not report its driver is assumed to have the vendor's own.
    fn is_proprietary(self, vendor_id: u32, proprietary_id: u32) -> bool {
        self.vendor_id == vendor_id
            && [driver_id::UNKNOWN, proprietary_id].contains(&self.driver_id)
    }

    /// For a driver that encodes its version as `VK_MAKE_VERSION` does.
    fn is_older_than(self, major: u32, minor: u32) -> bool {
        self.driver_version < (major << 22 | minor << 12)
    }

    /// The workarounds for this driver's own bugs.
    fn select_workarounds(self) -> Workarounds {
        let is_android = self.operating_system == OperatingSystem::Android;
        let is_windows = self.operating_system == OperatingSystem::Windows;
        let is_qualcomm = self.is_proprietary(vendor::QUALCOMM, driver_id::QUALCOMM_PROPRIETARY);
        let is_arm = self.is_proprietary(vendor::ARM, driver_id::ARM_PROPRIETARY);
        let is_old_radv = self.driver_id == driver_id::MESA_RADV && self.is_older_than(25, 3);
        let is_samsung = is_android && self.vendor_id == vendor::SAMSUNG;
        Workarounds {
            // crbug.com/407109052
            scalarize_min_max_clamp: is_qualcomm,
            // crbug.com/469328925
            gather_compare_2d: is_qualcomm,
            // crbug.com/465179684, and crbug.com/590462414 for 64-bit processes.
            gather_compare_cube_array: is_qualcomm,
            // crbug.com/tint/2045
            pass_matrices_by_pointer: is_android && self.vendor_id == vendor::QUALCOMM,
            // crbug.com/379551588
            emulate_4x8_norm_packing: is_arm,
            // crbug.com/460209126, crbug.com/594790765
            matrix_stride_in_components: is_arm || is_qualcomm,
            // crbug.com/tint/2101, crbug.com/479242793
            emulate_workgroup_zeroing: [vendor::ARM, vendor::IMAGINATION].contains(&self.vendor_id),
            // crbug.com/443906252
            wide_switch_as_if: self
                .is_proprietary(vendor::IMAGINATION, driver_id::IMAGINATION_PROPRIETARY),
            omit_reconvergence_modes: is_android && self.vendor_id == vendor::IMAGINATION,
            // crbug.com/448294721
            float_sign_as_bits: is_old_radv,
            scalar_length_as_abs: is_old_radv,
            // crbug.com/508265321
            collapse_subgroup_min_max: is_windows && self.vendor_id == vendor::AMD,
            // crbug.com/448873316
            f16_saturate_as_min_max: self.driver_id == driver_id::INTEL_OPEN_SOURCE_MESA,
            // crbug.com/487773864
            atomic_store_as_exchange: is_samsung,
            // crbug.com/543420711
            zero_test_as_less_than: is_samsung && self.is_older_than(25, 0),
        }
    }
}

enum Profile {
    Fixed(Workarounds),
    /// The oldest version of a driver.
    Driver(Driver),
}

const PROFILES: &[(&str, Profile)] = {
    use OperatingSystem::{Android, Other, Windows};
    use driver_id::{INTEL_OPEN_SOURCE_MESA, MESA_RADV, UNKNOWN};
    &[
        ("default", Profile::Fixed(Workarounds::DEFAULT)),
        ("none", Profile::Fixed(Workarounds::NONE)),
        ("all", Profile::Fixed(Workarounds::ALL)),
        ("qualcomm", Profile::Driver(Driver::new(vendor::QUALCOMM, UNKNOWN, Android))),
        ("arm", Profile::Driver(Driver::new(vendor::ARM, UNKNOWN, Android))),
        ("imagination", Profile::Driver(Driver::new(vendor::IMAGINATION, UNKNOWN, Android))),
        ("samsung", Profile::Driver(Driver::new(vendor::SAMSUNG, UNKNOWN, Android))),
        ("amd", Profile::Driver(Driver::new(vendor::AMD, UNKNOWN, Windows))),
        ("radv", Profile::Driver(Driver::new(vendor::AMD, MESA_RADV, Other))),
        ("intel", Profile::Driver(Driver::new(vendor::INTEL, INTEL_OPEN_SOURCE_MESA, Other))),
        ("nvidia", Profile::Driver(Driver::new(vendor::NVIDIA, UNKNOWN, Other))),
    ]
};

impl Workarounds {
    /// Returns the workarounds that `driver` needs, together with the default ones.
    pub fn for_driver(driver: Driver) -> Self {
        Self::DEFAULT.union(driver.select_workarounds())
    }

    /// Returns the workarounds of the profile `name`, if [`Self::list_profiles`] has it.
    pub fn for_profile(name: &str) -> Option<Self> {
        PROFILES.iter().find(|&&(other, _)| other == name).map(|(_, profile)| match *profile {
            Profile::Fixed(workarounds) => workarounds,
            Profile::Driver(driver) => Self::for_driver(driver),
        })
    }

    /// Returns the name of each profile.
    pub fn list_profiles() -> impl Iterator<Item = &'static str> {
        PROFILES.iter().map(|&(name, _)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use OperatingSystem::{Android, Other, Windows};

    /// `for_driver` adds the default set, which would hide a wrong condition on its members.
    #[test]
    fn each_driver_selects_exactly_its_workarounds() {
        const ADRENO: &str = "scalarize_min_max_clamp gather_compare_2d gather_compare_cube_array";
        let adreno_android =
            format!("{ADRENO} pass_matrices_by_pointer matrix_stride_in_components");
        let adreno_other = format!("{ADRENO} matrix_stride_in_components");
        let mali = "emulate_4x8_norm_packing matrix_stride_in_components emulate_workgroup_zeroing";
        let power_vr = "emulate_workgroup_zeroing wide_switch_as_if omit_reconvergence_modes";
        let cases = [
            (0x5143, 8, (512, 0), Android, &*adreno_android),
            (0x5143, 0, (512, 0), Other, &*adreno_other),
            (0x5143, 18, (25, 0), Android, "pass_matrices_by_pointer"),
            (0x5143, 18, (25, 0), Other, ""),
            (0x13b5, 9, (50, 0), Android, mali),
            (0x13b5, 0, (50, 0), Other, mali),
            (0x13b5, 20, (25, 0), Other, "emulate_workgroup_zeroing"),
            (0x1010, 7, (1, 0), Android, power_vr),
            (0x1010, 25, (25, 0), Other, "emulate_workgroup_zeroing"),
            (0x1002, 3, (25, 2), Other, "float_sign_as_bits scalar_length_as_abs"),
            (0x1002, 3, (25, 3), Other, ""),
            (0x1002, 1, (2, 0), Windows, "collapse_subgroup_min_max"),
            (0x1002, 1, (2, 0), Other, ""),
            (0x8086, 6, (26, 0), Other, "f16_saturate_as_min_max"),
            (0x8086, 5, (0, 405), Windows, ""),
            (0x144d, 21, (24, 9), Android, "atomic_store_as_exchange zero_test_as_less_than"),
            (0x144d, 21, (25, 0), Android, "atomic_store_as_exchange"),
            (0x144d, 21, (24, 0), Other, ""),
            (0x10de, 4, (580, 0), Windows, ""),
        ];
        for (vendor_id, driver_id, (major, minor), operating_system, expected) in cases {
            let driver = Driver {
                driver_version: major << 22 | minor << 12,
                ..Driver::new(vendor_id, driver_id, operating_system)
            };
            let flags = Workarounds::FLAGS.iter();
            let selected = flags.filter(|flag| flag.get(driver.select_workarounds()));
            let names: Vec<_> = selected.map(|flag| flag.name()).collect();
            assert_eq!(names.join(" "), expected, "{driver:x?}");
        }
    }
}
