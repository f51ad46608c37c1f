//! Draws load and goodput over time: a panel for each strategy, all on one scale.

use std::time::Duration;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Run;
use crate::measurements::{Measurements, Second};
use crate::model::{BROWNOUT, CLIENTS, NORMAL_LOAD, capacity};

/// The width of a README, so that the text is shown at its own size.
const SIZE: (u32, u32) = (880, 540);
const COLUMNS: usize = 4;
const FONT: &str = "sans-serif";

// Orange and blue stay apart for colour-blind readers.
const LOAD: ShapeStyle = line(RGBAColor(213, 94, 0, 1.0), 2);
const GOODPUT: ShapeStyle = line(RGBAColor(0, 114, 178, 1.0), 2);
const CAPACITY: ShapeStyle = line(RGBAColor(110, 110, 110, 1.0), 1);
const GRID: ShapeStyle = line(RGBAColor(232, 232, 232, 1.0), 1);
const BROWNOUT_SHADE: RGBColor = RGBColor(255, 238, 186);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const fn line(color: RGBAColor, stroke_width: u32) -> ShapeStyle {
    ShapeStyle { color, filled: false, stroke_width }
}

pub fn svg(runs: &[Run]) -> Result<String> {
    let mut svg = String::new();
    draw_page(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), runs)?;
    Ok(svg)
}

fn draw_page(page: Area, runs: &[Run]) -> Result<()> {
    page.fill(&WHITE)?;
    let brownout = (BROWNOUT.end - BROWNOUT.start).as_secs();
    let title =
        format!("{CLIENTS} clients, a server with a long queue, and a {brownout} s brownout");
    let body = page.margin(10, 4, 6, 6).titled(&title, (FONT, 24))?;
    let (legend, panels) = body.split_vertically(32);
    draw_legend(&legend)?;
    let cells = panels.split_evenly((runs.len().div_ceil(COLUMNS), COLUMNS));
    let peak = runs.iter().map(|run| run.measurements.peak_load()).fold(0.0, f64::max);
    for (cell, run) in cells.iter().zip(runs) {
        draw_panel(cell, run, peak * 1.05)?;
    }
    Ok(page.present()?)
}

fn draw_panel(cell: &Area, Run { strategy, measurements }: &Run, top: f64) -> Result<()> {
    let (heading, plot) = cell.split_vertically(52);
    heading.draw(&Text::new(strategy.name(), (30, 16), (FONT, 18, FontStyle::Bold)))?;
    heading.draw(&Text::new(outcome(measurements), (30, 35), (FONT, 15)))?;

    let end = Duration::from_secs(measurements.seconds.len() as u64);
    let mut chart = ChartBuilder::on(&plot)
        .margin_right(16)
        .x_label_area_size(24)
        .y_label_area_size(30)
        .build_cartesian_2d(0.0..end.as_secs_f64(), 0.0..top)?;
    let shade = [(BROWNOUT.start.as_secs_f64(), 0.0), (BROWNOUT.end.as_secs_f64(), top)];
    chart.draw_series([Rectangle::new(shade, BROWNOUT_SHADE.filled())])?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .label_style((FONT, 15))
        .x_labels(5)
        .y_labels(5)
        .x_label_formatter(&|seconds| format!("{seconds:.0} s"))
        .y_label_formatter(&|multiple| format!("{multiple:.0}×"))
        .draw()?;

    let steps = [Duration::ZERO..BROWNOUT.start, BROWNOUT, BROWNOUT.end..end]
        .map(|span| [span.start, span.end].map(|at| point(at.as_secs_f64(), capacity(span.start))));
    chart.draw_series(LineSeries::new(steps.concat(), CAPACITY))?;
    chart.draw_series(LineSeries::new(curve(measurements, |second| second.requests), LOAD))?;
    chart.draw_series(LineSeries::new(curve(measurements, |second| second.answers), GOODPUT))?;
    Ok(())
}

fn outcome(measurements: &Measurements) -> String {
    match measurements.time_to_recover() {
        Some(time) => format!("recovers in {} s", time.as_secs()),
        None => "does not recover".into(),
    }
}

fn curve(measurements: &Measurements, count: fn(&Second) -> u32) -> Vec<(f64, f64)> {
    let seconds = measurements.seconds.iter().enumerate();
    seconds.map(|(index, second)| point(index as f64 + 0.5, count(second).into())).collect()
}

fn point(seconds: f64, per_second: f64) -> (f64, f64) {
    (seconds, per_second / f64::from(NORMAL_LOAD))
}

fn draw_legend(strip: &Area) -> Result<()> {
    let load = format!("Load (1× is {NORMAL_LOAD} a second)");
    let entries = [
        (LOAD, load.as_str()),
        (GOODPUT, "Goodput (useful answers)"),
        (CAPACITY, "Server capacity"),
        (BROWNOUT_SHADE.stroke_width(14), "Brownout"),
    ];
    for ((style, label), cell) in entries.into_iter().zip(strip.split_evenly((1, COLUMNS))) {
        cell.draw(&PathElement::new([(30, 20), (48, 20)], style))?;
        cell.draw(&Text::new(label, (54, 15), (FONT, 15)))?;
    }
    Ok(())
}
