//! Races agents, the owner, the gates, timeouts, dropped connections and worker restarts against the real core, on a
//! virtual clock. A seed reproduces any failure.
//!
//! - `SIMULATION_STEPS` sets the length (the default is quick), and `SIMULATION_SEED` the first seed.
//! - `SIMULATION_TRACE=1` prints all that passes between the core and the world.
//!
//! `world` acts, `chrome` and `web` model the browser, and `checkers` judge. Only `wire` knows how the core and the
//! browser spell their messages.

mod checkers;
mod chrome;
mod schedule;
mod shared;
mod web;
mod wire;
mod world;

use checkers::Counts;
use world::World;

const STEPS_PER_SEED: u64 = 2500;
const DEFAULT_STEPS: u64 = 60_000;

/// A simulation that reached none of these would prove nothing.
const MUST_BE_REACHED: &[&str] = &[
    "click",
    "key",
    "inserted text",
    "hold",
    "turn",
    "restart",
    "resend",
    "reply ok",
    "reply busy",
    "reply denied",
    "reply human_control",
    "reply stopped",
    "reply pending",
    "reply read_first",
    "set deny",
    "set mode",
    "set confirm",
    "set read-only",
    "revoke",
    "site question",
    "site answer Once",
    "site answer Always",
    "site answer Deny",
    "confirmation question",
    "confirmation answer Once",
    "confirmation answer Always",
    "confirmation answer Deny",
    "unanswered question",
    "pending for an answer",
    "site used by a grant",
    "site used by an Allow once",
    "confirmed submission",
    "submission confirmed for a repeated call",
    "blocked submission",
    "blocked link",
    "blocked redirect",
    "blocked by a network rule",
    "call on a denied page",
    "read-only refusal",
    "page read",
    "site used by a pass",
    "refusal under a pass",
    "pass ended by the owner",
    "write question",
    "write answer Deny",
    "write sent by a yes",
    "write sent by an Always allow",
    "write sent by a repeated call",
    "blocked write",
    "secret filled",
    "step of a chain",
    "step of a flow",
];

fn number_from(variable: &str, default: u64) -> u64 {
    let Ok(text) = std::env::var(variable) else { return default };
    text.replace('_', "").parse().unwrap_or_else(|_| panic!("{variable} must be a number"))
}

/// Names the seed for any panic, be it a checker's or the core's.
struct SeedReporter(u64);

impl Drop for SeedReporter {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("broken with SIMULATION_SEED={}", self.0);
        }
    }
}

fn run_seed(seed: u64) -> Counts {
    let _reporter = SeedReporter(seed);
    let mut world = World::new(seed);
    for _ in 0..STEPS_PER_SEED {
        world.step_with_faults();
    }
    world.heal_and_drain()
}

#[test]
fn the_promises_hold_under_faults() {
    let first_seed = number_from("SIMULATION_SEED", 1);
    let steps = number_from("SIMULATION_STEPS", DEFAULT_STEPS);
    let mut totals = Counts::default();
    for seed in first_seed..first_seed + steps.div_ceil(STEPS_PER_SEED) {
        totals.merge(run_seed(seed));
    }
    println!("{steps} steps from seed {first_seed}:\n{totals}");
    // A shorter run is for looking at one seed.
    if steps >= DEFAULT_STEPS {
        let missed: Vec<_> = MUST_BE_REACHED.iter().filter(|what| !totals.has(what)).collect();
        assert!(missed.is_empty(), "the simulation never reached: {missed:?}");
    }
}
