//! Selects the most accurate timer that a device supports. Times are in seconds.

use std::time::Instant;

use cpu_time::ProcessTime;
use testkit::gpu::{Buffer, get_gpu, wgpu};

use crate::workload::{Pipeline, Workload};

pub enum Timer {
    /// A software driver runs in this process, whose CPU time excludes other processes. The
    /// driver's timestamps would be wall-clock time.
    ProcessCpuTime,
    /// Timestamp queries time dispatches, and the wall clock times the host.
    Timestamps(wgpu::QuerySet),
    WallClock,
}

impl Timer {
    pub fn for_device() -> Self {
        if get_gpu().adapter.get_info().device_type == wgpu::DeviceType::Cpu {
            Self::ProcessCpuTime
        } else {
            Self::for_hardware()
        }
    }

    pub fn for_hardware() -> Self {
        if get_gpu().device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let ty = wgpu::QueryType::Timestamp;
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count: 2 };
            Self::Timestamps(get_gpu().device.create_query_set(&descriptor))
        } else {
            Self::WallClock
        }
    }

    pub fn description(&self) -> &'static str {
        match self {
            Self::ProcessCpuTime => "the process's CPU time",
            Self::Timestamps(_) => "the wall clock for creation, timestamp queries for dispatch",
            Self::WallClock => "the wall clock",
        }
    }

    pub fn time_host<T>(&self, function: impl FnOnce() -> T) -> (T, f64) {
        let (cpu_start, wall_start) = (ProcessTime::now(), Instant::now());
        let result = function();
        let time = match self {
            Self::ProcessCpuTime => cpu_start.elapsed(),
            Self::Timestamps(_) | Self::WallClock => wall_start.elapsed(),
        };
        (result, time.as_secs_f64())
    }

    /// Returns the mean time of `repeat_count` runs of `workload` in one submission.
    pub fn time_workload(
        &self,
        workload: &Workload,
        pipeline: &Pipeline,
        repeat_count: u32,
    ) -> f64 {
        let time = if let Self::Timestamps(query_set) = self {
            workload.run_passes(pipeline, repeat_count, Some(query_set));
            read_elapsed_time(query_set)
        } else {
            self.time_host(|| workload.run_passes(pipeline, repeat_count, None)).1
        };
        time / f64::from(repeat_count)
    }
}

fn read_elapsed_time(timestamps: &wgpu::QuerySet) -> f64 {
    let readable = Buffer::zeroed::<u64>(2);
    let resolved = get_gpu().device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: readable.raw.size(),
        usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    get_gpu().submit(|encoder| {
        encoder.resolve_query_set(timestamps, 0..2, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable.raw, 0, None);
    });
    let ticks: Vec<u64> = readable.read();
    assert!(ticks[0] < ticks[1], "the device's timestamps should advance, but are {ticks:?}");
    (ticks[1] - ticks[0]) as f64 * f64::from(get_gpu().queue.get_timestamp_period()) * 1e-9
}
