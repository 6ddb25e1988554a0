//! Published libraries, unmodified, draw the same image through the wrapper as on stock wgpu.

mod compare;
mod egui_scene;
mod glyphon_scene;
mod image;
mod layer;
mod vello_scene;
mod window;
