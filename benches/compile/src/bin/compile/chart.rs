//! Plots each shader's compile speed and output size relative to naga's.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::benchmark::Benchmark;
use crate::report::{compute_optimized_size_ratio, compute_size_ratio};

type Metric = fn(&Benchmark) -> f64;

const SERIES: [(&str, RGBColor); 2] =
    [("default", RGBColor(0, 114, 178)), ("-O", RGBColor(230, 159, 0))];
const FONT: (&str, u32) = ("sans-serif", 16);

pub fn draw_chart(benchmarks: &[Benchmark], path: &Path) -> Result<()> {
    let canvas = SVGBackend::new(path, (960, 400)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let (left, right) = canvas.split_horizontally(480);
    let speeds: [Metric; 2] = [
        |benchmark| benchmark.end_to_end.speedup(),
        |benchmark| benchmark.end_to_end.baseline / benchmark.optimized,
    ];
    draw_panel(&left, "Compile speed relative to naga (higher is better)", benchmarks, speeds)?;
    draw_panel(
        &right,
        "Words relative to naga (lower is better)",
        benchmarks,
        [compute_size_ratio, compute_optimized_size_ratio],
    )?;
    Ok(canvas.present()?)
}

fn draw_panel(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    benchmarks: &[Benchmark],
    metrics: [Metric; 2],
) -> Result<()> {
    let get_source_size = |benchmark: &Benchmark| benchmark.shader.source.len() as f64;
    let x_range = compute_axis_range(benchmarks.iter().map(get_source_size));
    let y_max =
        compute_axis_range(metrics.iter().flat_map(|metric| benchmarks.iter().map(metric))).end;
    let mut chart = ChartBuilder::on(area)
        .caption(title, FONT)
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(44)
        .build_cartesian_2d(x_range.clone().log_scale(), 0.0..y_max)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(FONT)
        .x_desc("bytes of WGSL")
        .x_label_formatter(&|bytes| format!("{bytes:.0}"))
        .draw()?;
    chart.draw_series([PathElement::new([(x_range.start, 1.0), (x_range.end, 1.0)], BLACK)])?;
    for (metric, (name, color)) in metrics.into_iter().zip(SERIES) {
        let style = color.mix(0.7).filled();
        let points = benchmarks.iter().map(|benchmark| {
            Circle::new((get_source_size(benchmark), metric(benchmark)), 3, style)
        });
        chart
            .draw_series(points)?
            .label(name)
            .legend(move |position| Circle::new(position, 3, style));
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend.position(SeriesLabelPosition::UpperLeft).label_font(FONT).draw()?)
}

/// Returns the range of `values`, with a 20% margin at each end.
fn compute_axis_range(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
    low / 1.2..high * 1.2
}
