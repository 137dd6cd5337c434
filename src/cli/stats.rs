//! The table of `--stats`.

use std::path::Path;
use std::time::{Duration, Instant};

use lineart::PenReport;

use super::console;

/// The stages of one input, summed over its frames.
pub struct Stats {
    start: Instant,
    rows: Vec<Row>,
    pens: Vec<PenReport>,
}

struct Row {
    name: &'static str,
    time: Duration,
    count: usize,
    unit: &'static str,
}

impl Stats {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            rows: Vec::new(),
            pens: Vec::new(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    pub fn add(&mut self, name: &'static str, time: Duration, count: usize, unit: &'static str) {
        match self
            .rows
            .iter_mut()
            .find(|row| (row.name, row.unit) == (name, unit))
        {
            Some(row) => (row.time, row.count) = (row.time + time, row.count + count),
            None => self.rows.push(Row {
                name,
                time,
                count,
                unit,
            }),
        }
    }

    pub fn add_pen(&mut self, pen: PenReport) {
        match self.pens.iter_mut().find(|it| it.id == pen.id) {
            Some(it) => {
                (it.drawn, it.travel, it.lifts) = (
                    it.drawn + pen.drawn,
                    it.travel + pen.travel,
                    it.lifts + pen.lifts,
                )
            }
            None => self.pens.push(pen),
        }
    }

    pub fn print(&self, input: &Path) {
        let timed =
            |name, time: Duration| format!("  {name:<16}{:>9.1} ms", time.as_secs_f64() * 1e3);
        let total = timed("total", self.elapsed());
        console::line(&input.display().to_string());
        for Row {
            name,
            time,
            count,
            unit,
        } in &self.rows
        {
            console::line(&format!("{}{count:>11} {unit}", timed(name, *time)));
        }
        console::line(&total);
        for pen in &self.pens {
            let (name, metres) = (format!("{} {}", pen.number, pen.id), |mm: f64| mm / 1e3);
            let (drawn, travel, lifts) = (metres(pen.drawn), metres(pen.travel), pen.lifts);
            console::line(&format!(
                "  {name:<18}{drawn:>8.2} m drawn{travel:>8.2} m of travel{lifts:>8} lifts"
            ));
        }
    }
}
