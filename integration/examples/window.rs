//! Draws a triangle in a window. Only the call of `wrap_instance` is specific to wgslc.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

fn main() -> Result<()> {
    env_logger::init();
    Ok(EventLoop::new()?.run_app(&mut Application(None))?)
}

struct Renderer {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    window: Arc<Window>,
}

impl Renderer {
    async fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let instance = wgslc::wgpu::wrap_instance(instance);

        let window =
            Arc::new(event_loop.create_window(Window::default_attributes().with_title("wgslc"))?);
        let surface = instance.create_surface(window.clone())?;
        let adapter =
            wgpu::util::initialize_adapter_from_env_or_default(&instance, Some(&surface)).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let size = window.inner_size();
        let configuration = surface.get_default_config(&adapter, size.width, size.height);
        let configuration = configuration.context("the adapter cannot present to the window")?;
        surface.configure(&device, &configuration);

        let module = device.create_shader_module(wgpu::include_wgsl!("window.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[("scale", 0.75)],
                    ..Default::default()
                },
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(configuration.format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        match wgslc::wgpu::get_statistics(&device) {
            Some(statistics) => println!("pipelines compiled by wgslc: {}", statistics.pipelines),
            None => println!("this adapter uses wgpu's own compiler"),
        }
        Ok(Self { surface, configuration, device, queue, pipeline, window })
    }

    fn reconfigure_surface(&mut self) {
        let size = self.window.inner_size();
        self.configuration.width = size.width.max(1);
        self.configuration.height = size.height.max(1);
        self.surface.configure(&self.device, &self.configuration);
        self.window.request_redraw();
    }

    fn draw_frame(&mut self) -> Result<()> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                self.draw_triangle(&frame.texture.create_view(&Default::default()));
                self.queue.present(frame);
            }
            CurrentSurfaceTexture::Outdated => self.reconfigure_surface(),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                self.window.request_redraw()
            }
            failure => bail!("cannot acquire a frame: {failure:?}"),
        }
        Ok(())
    }

    fn draw_triangle(&self, view: &wgpu::TextureView) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::WHITE),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }
}

struct Application(Option<Renderer>);

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 = Some(pollster::block_on(Renderer::new(event_loop)).expect("cannot open a window"));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::Resized(_), Some(renderer)) => renderer.reconfigure_surface(),
            (WindowEvent::RedrawRequested, Some(renderer)) => {
                renderer.draw_frame().expect("cannot draw")
            }
            (WindowEvent::CloseRequested, _) => {
                self.0 = None;
                event_loop.exit();
            }
            _ => {}
        }
    }
}
