//! Installs the debug build into temporary prefixes, and builds C and C++ programs against it.
#![cfg(target_os = "linux")]

mod example;
mod package;
mod shaders;
mod support;
