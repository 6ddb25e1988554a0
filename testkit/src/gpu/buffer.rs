//! Buffers that a test fills, binds and reads back.

use bytemuck::Pod;
use wgpu::util::DeviceExt;
use wgpu::{BufferBindingType, BufferUsages};

use super::binding::{Binding, Resource};
use super::get_gpu;

/// A buffer with every usage. A binding covers all of it, so `arrayLength` reflects its exact size.
#[derive(Clone)]
pub struct Buffer {
    pub raw: wgpu::Buffer,
    /// Without the padding that rounds the buffer up to whole words.
    byte_count: usize,
}

impl Buffer {
    pub fn new<T: Pod>(contents: &[T]) -> Self {
        let contents = bytemuck::cast_slice(contents);
        let raw = get_gpu().device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: BufferUsages::STORAGE
                | BufferUsages::UNIFORM
                | BufferUsages::VERTEX
                | BufferUsages::INDEX
                | BufferUsages::INDIRECT
                | BufferUsages::COPY_SRC
                | BufferUsages::COPY_DST,
        });
        Self { raw, byte_count: contents.len() }
    }

    pub fn zeroed<T: Pod>(count: usize) -> Self {
        Self::new(&vec![T::zeroed(); count])
    }

    /// For a `var<storage, read_write>`.
    pub fn as_storage(&self) -> Binding {
        self.create_binding(BufferBindingType::Storage { read_only: false })
    }

    /// For a `var<storage, read>`.
    pub fn as_read_only_storage(&self) -> Binding {
        self.create_binding(BufferBindingType::Storage { read_only: true })
    }

    /// For a `var<uniform>`.
    pub fn as_uniform(&self) -> Binding {
        self.create_binding(BufferBindingType::Uniform)
    }

    /// Replaces the leading bytes, before the next submission.
    pub fn write<T: Pod>(&self, contents: &[T]) {
        get_gpu().queue.write_buffer(&self.raw, 0, bytemuck::cast_slice(contents));
    }

    /// Reads the contents after all submitted work has completed.
    pub fn read<T: Pod>(&self) -> Vec<T> {
        let size = self.raw.size();
        let bytes = get_gpu().download(size, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&self.raw, 0, staging, 0, size);
        });
        bytemuck::pod_collect_to_vec(&bytes[..self.byte_count])
    }

    fn create_binding(&self, ty: BufferBindingType) -> Binding {
        Binding {
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            resource: Resource::Buffer(self.raw.clone()),
        }
    }
}
