//! How many keys take a slider or a spin button to a value.

use serde::Deserialize;

/// The value is read again after this many, since steps need not be even.
const MOST_AT_ONCE: f64 = 50.0;

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stepping {
    pub now: f64,
    pub wanted: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Stepping {
    /// The wanted value, or the end of the range that is nearest to it.
    fn goal(&self) -> f64 {
        self.wanted.max(self.min.unwrap_or(f64::MIN)).min(self.max.unwrap_or(f64::MAX))
    }

    pub fn distance(&self) -> f64 {
        self.goal() - self.now
    }

    /// How often to press a key that adds `step`; negative for its opposite.
    pub fn presses(&self, step: f64) -> i32 {
        let exact = self.distance() / step;
        // Halfway between two steps, either would do, and rounding up would go to and fro.
        ((exact.abs() - 1e-6).round().min(MOST_AT_ONCE) * exact.signum()) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presses_lead_to_the_nearest_step_in_range() {
        for (now, wanted, step, presses) in [
            (0.0, 40.0, 10.0, 4),
            (50.0, 45.0, 10.0, 0),
            (0.1, 0.4, 0.1, 3),
            (90.0, 500.0, 5.0, 2),
            (9.0, 7.0, -1.0, 2),
        ] {
            assert_eq!(Stepping { now, wanted, min: Some(0.0), max: Some(100.0) }.presses(step), presses);
        }
    }
}
