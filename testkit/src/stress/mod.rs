//! Generated stress shaders, for the robustness tests and the scaling benchmark.

mod extreme;
mod scalable;
mod wesl;

pub use extreme::EXTREME_SHADERS;
pub use scalable::SCALABLE_SHADERS;
pub use wesl::SCALABLE_PACKAGES;

/// The default stack size of a secondary thread on macOS.
pub const SMALL_STACK_SIZE: usize = 512 * 1024;

/// Runs `function` on a thread with a stack of [`SMALL_STACK_SIZE`] bytes.
pub fn run_on_small_stack<T: Send>(function: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(SMALL_STACK_SIZE).spawn_scoped(scope, function);
        let result = thread.expect("a thread should start").join();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn generate_lines(count: usize, generate_line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| generate_line(index) + "\n").collect()
}

/// Generates `count` entry points that each call `shared_code`.
fn generate_callers(count: usize) -> String {
    generate_lines(count, |index| {
        format!("@compute @workgroup_size(1) fn e{index}() {{ shared_code(); }}")
    })
}

/// Generates a shader with a storage buffer `io`, whose use prevents constant folding and dead code
/// elimination.
fn generate_shader(declarations: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> io: array<u32>;\n{declarations}\n\
         @compute @workgroup_size(1) fn main() {{\n{body}\n}}\n"
    )
}
