//! Benchmarks the `wgslc` process against naga's, and a batch on one core against all cores.
//!
//! `cargo bench --bench process -- NAGA DIRECTORY`, where `NAGA` is a release build of `naga-cli`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, io};

const MINIMAL_SHADER: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }\n";

/// Matches wgslc's defaults: SPIR-V 1.3, WebGPU's bounds checks and no Y flip.
const NAGA_FLAGS: &str = "--spirv-version 1.3 --keep-coordinate-space \
    --index-bounds-check-policy Restrict --image-load-bounds-check-policy Restrict";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).filter(|argument| argument != "--bench").collect();
    let [naga, directory] = &arguments[..] else {
        return Err("usage: cargo bench --bench process -- NAGA DIRECTORY".into());
    };
    let temp_directory = tempfile::tempdir()?;
    let create_wgslc_command = |inputs: &[PathBuf]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wgslc"));
        command.args(inputs).arg("-o").arg(temp_directory.path());
        command
    };
    let create_naga_command = |input: &Path| {
        let mut command = Command::new(naga);
        command.args(NAGA_FLAGS.split(' ')).arg(input).arg(temp_directory.path().join("naga.spv"));
        command
    };

    let minimal_path = temp_directory.path().join("tiny.wgsl");
    fs::write(&minimal_path, MINIMAL_SHADER)?;
    let shaders = find_shaders_by_size(Path::new(directory))?;
    let largest = shaders.first().ok_or("the directory has no .wgsl file")?;
    for (shader, rounds) in [(&minimal_path, 300), (largest, 50)] {
        let [wgslc_time, naga_time] = measure_min_times(
            [create_wgslc_command(std::slice::from_ref(shader)), create_naga_command(shader)],
            rounds,
        )?;
        let (name, bytes) = (shader.file_name().unwrap_or_default(), shader.metadata()?.len());
        println!("{} ({bytes} bytes)", name.display());
        println!(
            "  wgslc {wgslc_time:.2} ms, naga {naga_time:.2} ms: {:.2} times as fast",
            naga_time / wgslc_time
        );
    }

    // Copies the files, since names may repeat across directories. Skips those that need an
    // override value.
    let mut batch = Vec::new();
    for (index, shader) in shaders.iter().enumerate() {
        let copy = [temp_directory.path().join(format!("{index}.wgsl"))];
        fs::copy(shader, &copy[0])?;
        if create_wgslc_command(&copy).output()?.status.success() {
            batch.extend(copy);
        }
    }
    let mut serial_command = create_wgslc_command(&batch);
    serial_command.args(["--jobs", "1"]);
    let [serial_time, parallel_time] =
        measure_min_times([serial_command, create_wgslc_command(&batch)], 30)?;
    let core_count = std::thread::available_parallelism()?;
    println!(
        "a batch of the {} of {} files that compile with no flags",
        batch.len(),
        shaders.len()
    );
    println!(
        "  1 core {serial_time:.1} ms, {core_count} cores {parallel_time:.1} ms: {:.2} times as fast",
        serial_time / parallel_time
    );
    Ok(())
}

fn find_shaders_by_size(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(directory).follow_links(true) {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "wgsl") {
            shaders.push((entry.metadata()?.len(), entry.into_path()));
        }
    }
    shaders.sort();
    Ok(shaders.into_iter().rev().map(|(_, path)| path).collect())
}

/// Runs the commands alternately, and returns each one's minimum time in milliseconds.
fn measure_min_times(mut commands: [Command; 2], rounds: usize) -> io::Result<[f64; 2]> {
    let mut min_times = [f64::INFINITY; 2];
    for _ in 0..rounds {
        for (command, min_time) in commands.iter_mut().zip(&mut min_times) {
            let start = Instant::now();
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
            *min_time = min_time.min(start.elapsed().as_secs_f64() * 1e3);
            if !status.success() {
                return Err(io::Error::other(format!("{command:?} ended with {status}")));
            }
        }
    }
    Ok(min_times)
}
