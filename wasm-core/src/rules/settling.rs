//! How long to wait for what an action set off, and when it has all arrived.

const NAVIGATION_MS: u64 = 30_000;
/// How long Chrome may take to start a navigation that the page has asked for.
const NAVIGATION_START_MS: u64 = 500;
pub const PARSE_MS: u64 = 8000;
/// Pictures and ads may hold `load` back for long after the page is usable.
pub const LOAD_MS: u64 = 1500;
pub const REQUEST_MS: u64 = 3300;
const QUIET_MS: u64 = 1600;
/// The cap on all that follows an action, or the load of its page.
const SETTLE_MS: u64 = 6000;
pub const POPUP_MS: u64 = 1500;
pub const DOWNLOAD_MS: u64 = 5000;
/// A page that keeps replacing itself gets this many waits.
pub const MOST_ROUNDS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum NavigationPhase {
    #[default]
    None,
    /// The page has asked; Chrome may yet decline.
    Requested,
    Started,
}

impl NavigationPhase {
    /// How long to wait for the next phase.
    pub fn patience_ms(self) -> Option<u64> {
        match self {
            Self::None => None,
            Self::Requested => Some(NAVIGATION_START_MS),
            Self::Started => Some(NAVIGATION_MS),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum LoadStage {
    Committed,
    Parsed,
    #[default]
    Loaded,
}

/// What a tab is doing at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    pub navigation: NavigationPhase,
    pub stage: LoadStage,
    /// Counts the tab's documents.
    pub commits: u64,
    /// Something has happened that ends any wait: a dialog, a gate, or the loss of the tab or its debugger.
    pub interrupted: bool,
    /// Counts the awaited requests that have ended.
    pub requests_ended: u64,
}

impl Activity {
    pub fn is_parsed(&self) -> bool {
        self.stage >= LoadStage::Parsed
    }

    /// Whether the document numbered `commits` is gone, is about to go, or can't be waited for.
    pub fn is_moving_on(&self, commits: u64) -> bool {
        self.navigation != NavigationPhase::None || self.commits != commits || self.interrupted
    }
}

/// The wait that follows one action.
pub struct Settling {
    commits: u64,
    give_up_ms: u64,
}

impl Settling {
    /// `commits` is the count from before the action.
    pub fn new(commits: u64, now_ms: u64) -> Self {
        Self { commits, give_up_ms: now_ms + SETTLE_MS }
    }

    /// Turns to the tab's document, if that is a new one.
    pub fn follow_new_document(&mut self, activity: Activity) -> bool {
        std::mem::replace(&mut self.commits, activity.commits) != activity.commits
    }

    /// A new document gets the full time, as far as the call has it.
    pub fn restart(&mut self, now_ms: u64, last_moment_ms: u64) {
        self.give_up_ms = (now_ms + SETTLE_MS).min(last_moment_ms);
    }

    pub fn is_overtaken(&self, activity: Activity) -> bool {
        activity.is_moving_on(self.commits)
    }

    /// How long the page's timers and animations may take.
    pub fn quiet_limit_ms(&self, now_ms: u64) -> u64 {
        self.give_up_ms.saturating_sub(now_ms).min(QUIET_MS)
    }

    /// Until when to wait for a request to end, given when the youngest one began.
    pub fn requests_deadline_ms(&self, youngest_ms: Option<u64>) -> u64 {
        youngest_ms.map_or(0, |began_ms| (began_ms + REQUEST_MS).min(self.give_up_ms))
    }

    /// After a round of waiting. A request that ended in it may have set off more, so that takes another round.
    pub fn is_settled(&self, before: Activity, after: Activity, now_ms: u64) -> bool {
        !self.is_overtaken(after) && (after.requests_ended == before.requests_ended || now_ms >= self.give_up_ms)
    }
}

/// How a new document's load went.
#[derive(Debug, PartialEq)]
pub enum Load {
    Fine,
    /// There is a page to show, whether the server's or Chrome's.
    HttpError(u32),
    Failed {
        error: String,
    },
}

impl Load {
    pub fn of(status: Option<u32>, error: Option<&str>) -> Self {
        match (status, error) {
            (Some(status @ 400..), _) => Self::HttpError(status),
            (_, Some(error)) => Self::Failed { error: error.to_owned() },
            (_, None) => Self::Fine,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn when_a_page_has_settled() {
        let calm = Activity::default();
        for (after, now_ms, settled) in [
            (calm, 10, true),
            (Activity { requests_ended: 1, ..calm }, 10, false),
            (Activity { requests_ended: 1, ..calm }, SETTLE_MS, true),
            (Activity { navigation: NavigationPhase::Requested, ..calm }, SETTLE_MS, false),
            (Activity { commits: 1, ..calm }, SETTLE_MS, false),
            (Activity { interrupted: true, ..calm }, 10, false),
        ] {
            assert_eq!(Settling::new(0, 0).is_settled(calm, after, now_ms), settled, "{after:?} at {now_ms}");
        }
    }

    #[test]
    fn no_wait_outlasts_the_cap() {
        let settling = Settling::new(0, 0);
        assert_eq!([0, 5000, 9000].map(|now_ms| settling.quiet_limit_ms(now_ms)), [QUIET_MS, 1000, 0]);
        let deadlines = [None, Some(100), Some(5000)].map(|began_ms| settling.requests_deadline_ms(began_ms));
        assert_eq!(deadlines, [0, 100 + REQUEST_MS, SETTLE_MS]);
    }

    #[test]
    fn a_new_document_gets_new_time_within_the_calls_own() {
        let mut settling = Settling::new(0, 0);
        let loaded = Activity { commits: 1, ..Activity::default() };
        assert!(settling.follow_new_document(loaded) && !settling.follow_new_document(loaded));
        for (last_moment_ms, give_up_ms) in [(60_000, 20_000 + SETTLE_MS), (21_000, 21_000)] {
            settling.restart(20_000, last_moment_ms);
            assert_eq!(settling.requests_deadline_ms(Some(25_000)), give_up_ms);
        }
    }

    #[test]
    fn a_servers_error_is_a_page_and_a_networks_error_is_not() {
        let failed = || Load::Failed { error: "reset".into() };
        for (status, error, load) in [
            (Some(200), None, Load::Fine),
            (None, None, Load::Fine),
            (Some(404), None, Load::HttpError(404)),
            (Some(500), Some("reset"), Load::HttpError(500)),
            (Some(200), Some("reset"), failed()),
            (None, Some("reset"), failed()),
        ] {
            assert_eq!(Load::of(status, error), load);
        }
    }
}
