//! Detects an output that aliases an input, an include, an import or another output.

use crate::destination::{Destination, DestinationKind, resolve_path};
use crate::failure::Failure;
use crate::input::Input;
use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// The role of a file or a stream in this invocation.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Include(usize),
    Input,
    /// `is_hard_link` is set if the output replaces one name of a file that has several.
    Output {
        input: Input<'a>,
        is_hard_link: bool,
    },
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Descriptor(i32),
    /// A canonical path, which identifies a file that does not exist yet too.
    Path(PathBuf),
    /// Identifies a regular file through descriptors, bind mounts and case-insensitive names.
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
}

impl Key {
    fn from_path(canonical_path: &Path) -> Self {
        // The default file systems of these platforms are case-insensitive.
        if cfg!(any(windows, target_vendor = "apple")) {
            return Self::Path(canonical_path.to_string_lossy().to_lowercase().into());
        }
        Self::Path(canonical_path.into())
    }
}

/// Returns the key and the hard link count of a regular file.
#[cfg(unix)]
fn identify_inode(metadata: &Metadata) -> Option<(Key, u64)> {
    use std::os::unix::fs::MetadataExt;
    let key = Key::Inode { device: metadata.dev(), number: metadata.ino() };
    metadata.is_file().then_some((key, metadata.nlink()))
}

#[cfg(not(unix))]
fn identify_inode(_: &Metadata) -> Option<(Key, u64)> {
    None
}

#[derive(Default)]
pub struct AliasTable<'a> {
    roles: HashMap<Key, Role<'a>>,
    has_existing_output: bool,
}

impl<'a> AliasTable<'a> {
    /// Records `role` for `input`, unless it was registered before: then returns the earlier role.
    pub fn register_input(&mut self, input: Input, role: Role<'a>) -> Option<Role<'a>> {
        if let Some((key, _)) = input.get_metadata().ok().as_ref().and_then(identify_inode) {
            self.roles.insert(key, role);
        }
        let key = match input {
            Input::Stdin => Key::Descriptor(0),
            // A path that cannot be resolved is reported when it is read.
            Input::File(path) => Key::from_path(resolve_path(path).as_deref().unwrap_or(path)),
        };
        let earlier_role = self.roles.get(&key).copied();
        self.roles.entry(key).or_insert(role);
        earlier_role
    }

    /// Reserves `destination` for an output of `input`. Call it after all inputs are registered.
    pub fn reserve_output(
        &mut self,
        destination: &Destination,
        input: Input<'a>,
        is_wgsl: bool,
    ) -> Result<(), Failure> {
        self.has_existing_output |= destination.metadata.as_ref().is_some_and(Metadata::is_file);
        let reject = |reason: &str| Err(Failure::from_file_error("write", destination, reason));
        let name_key = match &destination.kind {
            DestinationKind::Stdout => Some(Key::Descriptor(1)),
            #[cfg(unix)]
            &DestinationKind::Descriptor(descriptor) => Some(Key::Descriptor(descriptor)),
            DestinationKind::Stream(_) => None,
            DestinationKind::File(target) => Some(Key::from_path(target)),
        };
        let (inode_key, link_count) =
            destination.metadata.as_ref().and_then(identify_inode).unzip();
        let is_hard_link = destination.as_file().is_some() && link_count > Some(1);
        // Hard links to one inode are replaced independently, so such outputs do not conflict.
        for (key, is_hard_link) in [(name_key, false), (inode_key, is_hard_link)] {
            let role = Role::Output { input, is_hard_link };
            match key.and_then(|key| self.roles.insert(key, role)) {
                None => {}
                Some(Role::Output { is_hard_link: true, .. }) if is_hard_link => {}
                Some(Role::Input | Role::Include(_)) => return reject("it is an input"),
                Some(Role::Output { input: other, .. }) if other == input => {
                    return reject("another output has the same destination");
                }
                Some(Role::Output { input: other, .. }) => {
                    return reject(&format!(
                        "it is the destination of both `{other}` and `{input}`"
                    ));
                }
            }
        }
        // For example `-o *.wgsl`, which the shell expands to an output and some inputs.
        if destination.has_wgsl_name && !is_wgsl && destination.as_file().is_some() {
            return reject("it is WGSL, or a link to a `.wgsl` file");
        }
        if destination.has_wesl_name && destination.as_file().is_some() {
            return reject("it is WESL, or a link to a `.wesl` file");
        }
        Ok(())
    }

    /// Fails if an output would overwrite the existing file at `path`, which linking has read.
    pub fn check_import(&self, path: &Path) -> Result<(), Failure> {
        if !self.has_existing_output {
            return Ok(());
        }
        let key = match path.metadata().ok().as_ref().and_then(identify_inode) {
            Some((key, _)) => key,
            None => Key::from_path(resolve_path(path).as_deref().unwrap_or(path)),
        };
        match self.roles.get(&key) {
            Some(Role::Output { .. }) => {
                Err(Failure::from_file_error("write", path.display(), "it is an input"))
            }
            Some(Role::Input | Role::Include(_)) | None => Ok(()),
        }
    }
}
