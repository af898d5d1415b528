//! Tells the requests that an action caused, which it must wait for, from those that the page makes all the time.

use std::collections::HashMap;

const MAX_TRACKED: usize = 500;
/// A kind of request that has begun this often between actions is a habit.
const HABIT_COUNT: u8 = 2;
/// A GET that keeps following its own end is a poll: after this many rounds, or twice as many if it is alone.
const POLL_ROUNDS: u8 = 3;

pub struct Request<'a> {
    pub id: &'a str,
    /// Its method and address, fit to show.
    pub label: &'a str,
    pub is_get: bool,
    pub origin: Origin,
}

/// The code that made a request.
pub enum Origin {
    /// A timer that the action set.
    CausedTimer,
    BackgroundTimer,
    /// Anything else, told apart by its stack: a poll may go to the very address that a click fetches.
    Script {
        depth: usize,
        line: i32,
        column: i32,
    },
}

#[derive(Default)]
pub struct AwaitedRequests {
    acting: bool,
    /// By id.
    awaited: HashMap<String, Awaited>,
    ended: u64,
    /// How often each kind of request began with no action behind it.
    habits: HashMap<String, u8>,
    /// By kind, during this action.
    repeats: HashMap<String, Repeats>,
}

struct Awaited {
    began_ms: u64,
    label: String,
}

struct Repeats {
    /// How often one began after an awaited request had ended.
    rounds: u8,
    ended_before: u64,
}

impl AwaitedRequests {
    pub fn set_acting(&mut self, acting: bool) {
        self.acting = acting;
        self.awaited.clear();
        self.repeats.clear();
    }

    /// The old document's requests will never end, and its habits are not the new one's.
    pub fn start_document(&mut self) {
        self.habits.clear();
        self.set_acting(self.acting);
    }

    pub fn begin(&mut self, request: &Request, now_ms: u64) {
        if !self.awaited.contains_key(request.id) && self.is_caused(request) && self.awaited.len() < MAX_TRACKED {
            self.awaited.insert(request.id.to_owned(), Awaited { began_ms: now_ms, label: request.label.to_owned() });
        }
    }

    /// The time for which a request was held is none of the server's.
    pub fn begin_anew(&mut self, id: &str, now_ms: u64) {
        if let Some(request) = self.awaited.get_mut(id) {
            request.began_ms = now_ms;
        }
    }

    pub fn is_awaited(&self, id: &str) -> bool {
        self.awaited.contains_key(id)
    }

    pub fn end(&mut self, id: &str) {
        if self.awaited.remove(id).is_some() {
            self.ended += 1;
        }
    }

    /// Counts the awaited requests that have ended.
    pub fn ended(&self) -> u64 {
        self.ended
    }

    /// When the youngest awaited request began.
    pub fn youngest_ms(&self) -> Option<u64> {
        self.awaited.values().map(|request| request.began_ms).max()
    }

    pub fn pending(&self) -> Vec<String> {
        let mut labels: Vec<_> = self.awaited.values().map(|request| request.label.clone()).collect();
        labels.sort_unstable();
        labels
    }

    fn is_caused(&mut self, request: &Request) -> bool {
        let kind = match request.origin {
            Origin::CausedTimer => return self.acting,
            Origin::BackgroundTimer => return false,
            Origin::Script { depth, line, column } => {
                let (without_query, _) = request.label.split_once('?').unwrap_or((request.label, ""));
                format!("{without_query} {depth} {line}:{column}")
            }
        };
        if self.habits.len() + self.repeats.len() > MAX_TRACKED {
            self.habits.clear();
            self.repeats.clear();
        }
        let habit = self.habits.entry(kind.clone()).or_default();
        if !self.acting {
            *habit = habit.saturating_add(1);
            return false;
        }
        let repeats = self.repeats.entry(kind).or_insert(Repeats { rounds: 0, ended_before: self.ended });
        if repeats.ended_before != self.ended {
            repeats.ended_before = self.ended;
            repeats.rounds = repeats.rounds.saturating_add(1);
        }
        let most_rounds = if self.awaited.is_empty() { 2 * POLL_ROUNDS } else { POLL_ROUNDS };
        let is_poll = request.is_get && repeats.rounds >= most_rounds;
        *habit < HABIT_COUNT && !is_poll
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: Origin = Origin::Script { depth: 1, line: 1, column: 1 };

    /// Makes a request and ends it, and says whether it was awaited.
    fn awaits(requests: &mut AwaitedRequests, label: &str, origin: Origin) -> bool {
        requests.begin(&Request { id: "1", label, is_get: label.starts_with("GET"), origin }, 0);
        let awaited = !requests.pending().is_empty();
        requests.end("1");
        awaited
    }

    #[test]
    fn a_habit_is_not_awaited_unless_other_code_asks() {
        let mut requests = AwaitedRequests::default();
        assert!(!awaits(&mut requests, "GET /feed?t=1", SCRIPT) && !awaits(&mut requests, "GET /feed?t=2", SCRIPT));
        requests.set_acting(true);
        assert!(!awaits(&mut requests, "GET /feed?t=3", SCRIPT));
        assert!(awaits(&mut requests, "GET /feed", Origin::Script { depth: 2, line: 9, column: 1 }));
        requests.start_document();
        assert!(awaits(&mut requests, "GET /feed", SCRIPT));
    }

    #[test]
    fn a_get_that_keeps_following_itself_becomes_a_poll_and_a_write_never_does() {
        for (label, awaited) in [("GET /next", 6), ("POST /next", 20)] {
            let mut requests = AwaitedRequests::default();
            requests.set_acting(true);
            assert_eq!((0..20).filter(|_| awaits(&mut requests, label, SCRIPT)).count(), awaited);
        }
    }

    #[test]
    fn a_timers_request_is_awaited_if_the_action_set_the_timer() {
        let mut requests = AwaitedRequests::default();
        assert!(!awaits(&mut requests, "GET /a", Origin::CausedTimer));
        requests.set_acting(true);
        assert!(awaits(&mut requests, "GET /a", Origin::CausedTimer));
        assert!(!awaits(&mut requests, "GET /a", Origin::BackgroundTimer));
    }
}
