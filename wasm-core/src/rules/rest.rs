//! A tab costs only while it is used: the debugger attaches for a call, and lets go soon after.

use protocol::fleet::Driver;
use protocol::settings::Settings;

/// How long a background tab keeps its full frame rate after a call.
const FRAME_RATE_MS: u64 = 3000;

/// What a tab's own history says of its use.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub attached: bool,
    pub used_ms: u64,
    pub released: bool,
    /// An agent opened it, and the owner has never touched it.
    pub disposable: bool,
}

/// What wants the tab now.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// A call is at work in it, or the owner is, through the panel.
    pub in_use: bool,
    pub watched: bool,
    /// A dialog can be answered, and a download followed, only by the debugger that saw it begin.
    pub needs_debugger: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Screencast {
    #[default]
    Off,
    /// Never looked at, but it keeps a background tab at its full frame rate.
    Tiny,
    Small,
    Large,
}

#[derive(Debug, PartialEq)]
pub enum Plan {
    Leave,
    StayAttached(Screencast),
    Rest,
    DetachNow,
    /// Close its page, and keep its name and address.
    Save,
}

/// What to do with a tab, and when to look at it again.
pub fn plan(settings: &Settings, driver: &Driver, usage: Usage, demand: Demand, now_ms: u64) -> (Plan, Option<u64>) {
    let is_due = |at_ms: u64| !demand.in_use && now_ms >= at_ms;
    let next_of = |times: &[u64]| times.iter().copied().filter(|at_ms| *at_ms > now_ms).min();
    let free = *driver == Driver::Free;
    if !usage.attached {
        if !usage.disposable || !free {
            return (Plan::Leave, None);
        }
        let save_ms = usage.used_ms + settings.close_ms;
        return (if is_due(save_ms) { Plan::Save } else { Plan::Leave }, next_of(&[save_ms]));
    }

    let slow_ms = usage.used_ms + FRAME_RATE_MS;
    let rest_ms = if usage.released && free { 0 } else { usage.used_ms + settings.rest_ms };
    let owner_is_driving = driver.is_owner() && demand.in_use;
    let plan = if !settings.enabled && !owner_is_driving {
        Plan::DetachNow
    } else if is_due(rest_ms) && !demand.needs_debugger {
        Plan::Rest
    } else if demand.watched {
        Plan::StayAttached(if driver.is_owner() { Screencast::Large } else { Screencast::Small })
    } else {
        Plan::StayAttached(if is_due(slow_ms) { Screencast::Off } else { Screencast::Tiny })
    };
    (plan, next_of(&[slow_ms, rest_ms]))
}

#[cfg(test)]
mod tests {
    use protocol::fleet::Hold;

    use super::Plan::*;
    use super::Screencast::*;
    use super::*;

    /// A free, attached tab that was last used at 0, but for what the words say.
    fn planned(words: &str, now_s: u64) -> (Plan, Option<u64>) {
        let has = |word| words.split(' ').any(|given| given == word);
        let settings = Settings { enabled: !has("off"), ..Settings::of(&Default::default(), true) };
        let driver = if has("held") { Driver::Owner(Hold::Taken) } else { Driver::Free };
        let usage =
            Usage { attached: !has("resting"), used_ms: 0, released: has("released"), disposable: !has("shared") };
        let demand = Demand { in_use: has("used"), watched: has("watched"), needs_debugger: has("dialog") };
        let (plan, next_ms) = plan(&settings, &driver, usage, demand, now_s * 1000);
        (plan, next_ms.map(|ms| ms / 1000))
    }

    #[test]
    fn plans() {
        for (words, now_s, plan, next_s) in [
            ("", 1, StayAttached(Tiny), Some(3)),
            ("", 3, StayAttached(Off), Some(20)),
            ("", 20, Rest, None),
            ("released", 1, Rest, Some(3)),
            ("used", 99, StayAttached(Tiny), None),
            ("dialog", 99, StayAttached(Off), None),
            ("watched", 5, StayAttached(Small), Some(20)),
            ("watched", 20, Rest, None),
            ("off dialog", 99, DetachNow, None),
            ("off held watched used", 99, StayAttached(Large), None),
            ("resting", 599, Leave, Some(600)),
            ("resting", 600, Save, None),
            ("resting shared", 600, Leave, None),
            ("resting held", 600, Leave, None),
        ] {
            assert_eq!(planned(words, now_s), (plan, next_s), "{words} at {now_s} s");
        }
    }
}
