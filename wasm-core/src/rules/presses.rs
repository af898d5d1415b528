//! Tells the owner's presses from an agent's. Pages report both as trusted, so each press that the core makes is
//! written down here, and excuses one report whose event was made while that command was in flight.

use std::collections::VecDeque;

/// Allows for the page's and the worker's reading of the clock.
const SLACK_MS: u64 = 20;
/// An event is stamped as the browser receives the command, however long the page then takes.
pub const IN_FLIGHT_MS: u64 = 2000;
const MAX_PRESSES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    Keyboard,
    Pointer,
}

#[derive(Default)]
pub struct SentPresses {
    presses: VecDeque<Press>,
    last_id: u64,
}

struct Press {
    id: u64,
    device: Device,
    sent_ms: u64,
    latest_ms: u64,
}

impl SentPresses {
    pub fn add(&mut self, device: Device, now_ms: u64) -> u64 {
        if self.presses.len() == MAX_PRESSES {
            self.presses.pop_front();
        }
        self.last_id += 1;
        self.presses.push_back(Press { id: self.last_id, device, sent_ms: now_ms, latest_ms: now_ms + IN_FLIGHT_MS });
        self.last_id
    }

    pub fn acknowledge(&mut self, id: u64, now_ms: u64) {
        if let Some(press) = self.presses.iter_mut().rfind(|press| press.id == id) {
            press.latest_ms = press.latest_ms.min(now_ms);
        }
    }

    /// Whether an agent made the press that a page reports. If so, its entry is used up.
    pub fn excuse(&mut self, device: Device, at_ms: u64) -> bool {
        let fits = |press: &Press| {
            press.device == device && at_ms + SLACK_MS >= press.sent_ms && at_ms <= press.latest_ms + SLACK_MS
        };
        self.presses.iter().position(fits).and_then(|index| self.presses.remove(index)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_press_excuses_one_report_of_its_kind_and_time() {
        let mut sent = SentPresses::default();
        let id = sent.add(Device::Keyboard, 1000);
        sent.acknowledge(id, 1005);
        assert!(!sent.excuse(Device::Pointer, 1002), "a click during typing is the owner's");
        assert!(!sent.excuse(Device::Keyboard, 1100), "so is a later key");
        assert!(sent.excuse(Device::Keyboard, 1002));
        assert!(!sent.excuse(Device::Keyboard, 1002), "and a second key at the same moment");
    }
}
