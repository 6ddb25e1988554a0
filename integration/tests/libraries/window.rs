//! Runs `examples/window.rs` on a private Xvfb server, and checks what the screen shows.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use testkit::{driver, tools, validation_layer};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, ImageFormat, MapState, Window,
};
use x11rb::rust_connection::RustConnection;

use crate::image::{Image, get_max_difference};

const TIMEOUT: Duration = Duration::from_secs(120);
const SCREEN_SIZE: (u16, u16) = (1024, 768);

/// The value of the override `scale` that the example sets.
const TRIANGLE_SCALE: f32 = 0.75;

/// Vulkan does not bound the error of interpolation or of the sRGB encoding.
const TOLERANCE: u8 = 2;

#[test]
fn example_presents_to_a_window() {
    let has_layer = validation_layer::enable();
    let mut server = Command::new("Xvfb");
    let (width, height) = SCREEN_SIZE;
    // `-displayfd` selects an unused display, and prints its number when the server is ready.
    server.args(["-displayfd", "1", "-nolisten", "tcp", "-terminate", "-screen", "0"]);
    server.arg(format!("{width}x{height}x24")).stdout(Stdio::piped());
    let mut server = ChildGuard(server.spawn().expect("`cargo xtask integration` installs Xvfb"));
    let display = format!(":{}", server.read_line());
    let (connection, screen_index) = x11rb::connect(Some(&display)).unwrap();
    let screen = Screen { root: connection.setup().roots[screen_index].root, connection };

    let log_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("window.log");
    let read_log = || std::fs::read_to_string(&log_path).unwrap();
    let mut example = start_example(&display, &log_path);
    assert_eq!(example.read_line(), "pipelines compiled by wgslc: 1", "{}", read_log());
    let mappings = std::fs::read_to_string(format!("/proc/{}/maps", example.0.id())).unwrap();
    assert_eq!(mappings.contains("VkLayer_khronos_validation"), has_layer);

    let window = wait_until(|| screen.find_window());
    // The second size makes the example configure its surface again.
    for (width, height) in [(800, 600), (500, 700)] {
        let geometry = ConfigureWindowAux::new().x(0).y(0).width(width).height(height);
        screen.connection.configure_window(window, &geometry).unwrap().check().unwrap();
        wait_until(|| {
            let image = screen.capture();
            let path = image.write_png(&format!("window-{width}x{height}"));
            check_triangle(&image, width, height)
                .map_err(|error| format!("{path:?}: {error}\n{}", read_log()))
        });
    }

    screen.request_close(window);
    let status = wait_until(|| {
        example.0.try_wait().unwrap().ok_or("the example is still running".to_owned())
    });
    assert!(status.success(), "{status}\n{}", read_log());
    let log = read_log();
    assert!(
        !log.lines().any(|line| line.contains("VALIDATION") || line.contains("PERFORMANCE")),
        "{log}"
    );
}

/// `cargo run` replaces itself with the example, which is then up to date whichever tests were selected.
fn start_example(display: &str, log_path: &Path) -> ChildGuard {
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--quiet", "--example", "window"]);
    command.env("DISPLAY", display).env("RUST_LOG", "warn");
    // This process's environment already selects the driver and the layer, but not the loader.
    match driver::get_requested_device() {
        Some(name) => _ = command.env("WGPU_ADAPTER_NAME", name),
        None if driver::find_installed_lavapipe().is_some() => {
            command.env("LD_PRELOAD", tools::get_conda_prefix().join("lib/libvulkan.so.1"));
        }
        None => {}
    }
    command.stdout(Stdio::piped()).stderr(std::fs::File::create(log_path).unwrap());
    ChildGuard(command.spawn().unwrap())
}

/// Compares a grid of pixels with the triangle that a window of `width` by `height` should show.
fn check_triangle(image: &Image, width: u32, height: u32) -> Result<(), String> {
    let encode_srgb =
        |linear: f32| ((1.055 * linear.powf(1.0 / 2.4) - 0.055) * 255.0).round() as u8;
    let rows = (0..height).step_by(7);
    for (x, y) in rows.flat_map(|y| (0..width).step_by(7).map(move |x| (x, y))) {
        let unscale = |pixel: u32, size: u32| {
            ((pixel as f32 + 0.5) / size as f32 * 2.0 - 1.0) / TRIANGLE_SCALE
        };
        let red = (1.0 - unscale(y, height)) / 2.0;
        let blue = (1.0 - red + unscale(x, width)) / 2.0;
        let barycentrics = [red, 1.0 - red - blue, blue];
        let expected = match barycentrics.into_iter().fold(1.0, f32::min) {
            ..-0.01 => [255; 3],
            0.01.. => barycentrics.map(encode_srgb),
            // Coverage of an edge depends on the rasterizer's precision.
            _ => continue,
        };
        let (expected, actual) =
            ([expected[0], expected[1], expected[2], 255], image.get_pixel(x, y));
        if get_max_difference(expected, actual) > TOLERANCE {
            return Err(format!("pixel ({x}, {y}) is {actual:?} instead of {expected:?}"));
        }
    }
    Ok(())
}

/// Polls `attempt` until it succeeds. Panics with its last error after [`TIMEOUT`].
fn wait_until<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < TIMEOUT, "timed out: {error}"),
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// Kills its process when it is dropped, so that a failed test leaves none running.
struct ChildGuard(Child);

impl ChildGuard {
    /// Returns the first line of standard output, which is empty if the process has exited.
    fn read_line(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Screen {
    connection: RustConnection,
    root: Window,
}

impl Screen {
    fn find_window(&self) -> Result<Window, String> {
        let windows = self.connection.query_tree(self.root).unwrap().reply().unwrap().children;
        let is_visible = |window: &Window| {
            let attributes = self.connection.get_window_attributes(*window).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
        };
        windows.into_iter().find(is_visible).ok_or("no window is visible".to_owned())
    }

    fn capture(&self) -> Image {
        let (width, height) = SCREEN_SIZE;
        let request =
            self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, 0, 0, width, height, !0);
        let bytes = request.unwrap().reply().unwrap().data;
        let pixels =
            bytes.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue, 255]);
        Image { width: width.into(), height: height.into(), pixels: pixels.collect() }
    }

    /// Sends the message that a window manager sends for the close button (ICCCM section 4.2.8.1).
    fn request_close(&self, window: Window) {
        let [protocols, delete] = ["WM_PROTOCOLS", "WM_DELETE_WINDOW"].map(|name| {
            self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
        });
        let event = ClientMessageEvent::new(32, window, protocols, [delete, 0, 0, 0, 0]);
        self.connection
            .send_event(false, window, EventMask::NO_EVENT, event)
            .unwrap()
            .check()
            .unwrap();
    }
}
