//! The devices and the vello scene that the tests and the benchmark share.

mod gpu;
mod vello_scene;

pub use gpu::{Compiler, Gpu};
pub use vello_scene::{VELLO_SCENE_SIZE, build_vello_scene, render_vello_scene};
