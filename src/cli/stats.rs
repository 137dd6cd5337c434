//! The table of `--stats`.

use std::path::Path;
use std::time::{Duration, Instant};

use lineart::{Drawing, PenReport};

use super::console;

/// The stages of one input, summed over its frames.
pub struct Stats {
    pub start: Instant,
    /// The time and the count of each stage, by its name and what it counts.
    rows: Vec<([&'static str; 2], Duration, usize)>,
    pens: Vec<PenReport>,
}

impl Stats {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            rows: Vec::new(),
            pens: Vec::new(),
        }
    }

    pub fn add(&mut self, name: &'static str, time: Duration, count: usize, unit: &'static str) {
        match self.rows.iter_mut().find(|row| row.0 == [name, unit]) {
            Some(row) => *row = (row.0, row.1 + time, row.2 + count),
            None => self.rows.push(([name, unit], time, count)),
        }
    }

    pub fn add_drawing(&mut self, drawing: &Drawing) {
        for stage in drawing.stages() {
            self.add(stage.name, stage.time, stage.count, stage.unit);
        }
        for pen in drawing.pens() {
            if let Some(known) = self.pens.iter_mut().find(|it| it.id == pen.id) {
                known.drawn += pen.drawn;
                known.travel += pen.travel;
                known.lifts += pen.lifts;
            } else {
                self.pens.push(pen);
            }
        }
    }

    pub fn print(&self, input: &Path) {
        let timed =
            |name, time: Duration| format!("  {name:<16}{:>9.1} ms", time.as_secs_f64() * 1e3);
        let total = timed("total", self.start.elapsed());
        console::line(&input.display().to_string());
        for &([name, unit], time, count) in &self.rows {
            console::line(&format!("{}{count:>11} {unit}", timed(name, time)));
        }
        console::line(&total);
        for pen in &self.pens {
            let name = format!("{} {}", pen.number, pen.id);
            let (drawn, travel, lifts) = (pen.drawn / 1e3, pen.travel / 1e3, pen.lifts);
            console::line(&format!(
                "  {name:<18}{drawn:>8.2} m drawn{travel:>8.2} m of travel{lifts:>8} lifts"
            ));
        }
    }
}
