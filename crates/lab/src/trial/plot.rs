//! Lays out the plot of drift against cost, in the coordinates of the page's SVG.

use std::ops::Range;

use super::plan::Arm;
use super::report::Summary;
use crate::table::dollars;

const X: Range<f64> = 70.0..740.0;
const Y: Range<f64> = 390.0..20.0;
const LABEL_HEIGHT: f64 = 15.0;
const LETTER_WIDTH: f64 = 7.0;

pub struct Plot {
    pub cost_ticks: Vec<Tick>,
    pub drift_ticks: Vec<Tick>,
    pub points: Vec<Point>,
    /// The groups with no accepted round, which have no cost to plot.
    pub left_out: Vec<String>,
}

pub struct Tick {
    pub at: f64,
    pub label: String,
}

pub struct Point {
    pub arm: Arm,
    pub label: String,
    pub detail: String,
    pub x: f64,
    pub y: f64,
    pub interval: [f64; 2],
    pub label_y: f64,
}

/// A scale from 0 to a round number.
struct Axis {
    step: f64,
    steps: u32,
    pixels: Range<f64>,
}

impl Axis {
    fn up_to(values: impl Iterator<Item = f64>, pixels: Range<f64>) -> Self {
        let largest = values
            .reduce(f64::max)
            .filter(|&it| it > 0.0)
            .unwrap_or(1.0);
        let unit = 10_f64.powf((largest / 5.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|multiple| multiple * unit);
        let step = steps
            .find(|step| step * 6.0 >= largest)
            .unwrap_or(10.0 * unit);
        Self {
            step,
            steps: (largest / step).ceil() as u32,
            pixels,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let share = value / (self.step * f64::from(self.steps));
        (self.pixels.start + share * (self.pixels.end - self.pixels.start)).round()
    }

    fn ticks(&self, label: fn(f64) -> String) -> Vec<Tick> {
        let values = (0..=self.steps).map(|at| f64::from(at) * self.step);
        values
            .map(|value| Tick {
                at: self.place(value),
                label: label(value),
            })
            .collect()
    }
}

impl Plot {
    pub fn of(groups: &[Summary]) -> Self {
        let priced = || {
            groups
                .iter()
                .filter_map(|it| Some((it, it.cost_per_accepted_usd?)))
        };
        let cost = Axis::up_to(priced().map(|(_, cost)| cost), X);
        let drift = Axis::up_to(priced().map(|(it, _)| it.bad_rounds.high), Y);
        let point = |(summary, usd): (&Summary, f64)| {
            let bad = summary.bad_rounds;
            let y = drift.place(bad.rate.unwrap_or(0.0));
            Point {
                arm: summary.group.arm,
                label: summary.group.to_string(),
                detail: format!(
                    "{bad} bad rounds, {}; {}",
                    bad.interval(),
                    dollars(Some(usd))
                ),
                x: cost.place(usd),
                y,
                interval: [bad.low, bad.high].map(|end| drift.place(end)),
                label_y: y.min(Y.start - LABEL_HEIGHT / 2.0),
            }
        };
        let mut points: Vec<_> = priced().map(point).collect();
        spread_labels(&mut points);
        let unpriced = groups
            .iter()
            .filter(|it| it.cost_per_accepted_usd.is_none());
        Self {
            cost_ticks: cost.ticks(|usd| dollars(Some(usd))),
            drift_ticks: drift.ticks(|share| format!("{}%", (share * 1e4).round() / 100.0)),
            points,
            left_out: unpriced.map(|it| it.group.to_string()).collect(),
        }
    }
}

/// Moves each label to the nearest free line inside the plot.
fn spread_labels(points: &mut [Point]) {
    for at in 0..points.len() {
        let (placed, point) = (&points[..at], &points[at]);
        let is_free = |y: &f64| !placed.iter().any(|other| point.would_cover(other, *y));
        let offsets = (0..25).flat_map(|line| [-line, line]);
        let lines = offsets.map(|line| point.label_y + f64::from(line) * LABEL_HEIGHT);
        let free = lines.filter(|y| (Y.end..Y.start).contains(y)).find(is_free);
        points[at].label_y = free.unwrap_or(point.label_y);
    }
}

impl Point {
    fn would_cover(&self, other: &Self, label_y: f64) -> bool {
        let end = |point: &Self| point.x + (point.label.chars().count() + 2) as f64 * LETTER_WIDTH;
        (label_y - other.label_y).abs() < LABEL_HEIGHT && self.x < end(other) && other.x < end(self)
    }
}
