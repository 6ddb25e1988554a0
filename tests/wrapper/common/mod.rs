//! The tests that run on each version of wgpu. Each file imports `wgpu` from its parent.

mod compute;
mod errors;
mod external_textures;
pub mod gpu;
mod matrices;
mod plain_device;
mod render;

use super::{ZEROES_IMMEDIATES, api, describe_texture, wgpu};
