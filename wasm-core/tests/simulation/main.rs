//! Races agents, the owner, timeouts, dropped connections and worker restarts against the real core, on a virtual
//! clock. A seed reproduces any failure.
//!
//! `SIMULATION_STEPS` sets the length (the default is quick), and `SIMULATION_SEED` the first seed.

mod checkers;
mod chrome;
mod world;

use world::World;

const STEPS_PER_SEED: u64 = 5000;

fn number_from(variable: &str, default: u64) -> u64 {
    std::env::var(variable).ok().and_then(|text| text.replace('_', "").parse().ok()).unwrap_or(default)
}

#[test]
fn the_promises_hold_under_faults() {
    let (first_seed, steps) = (number_from("SIMULATION_SEED", 1), number_from("SIMULATION_STEPS", 100_000));
    let mut totals = std::collections::BTreeMap::<String, u64>::new();
    for seed in (first_seed..).take(steps.div_ceil(STEPS_PER_SEED) as usize) {
        let mut world = World::new(seed);
        (0..STEPS_PER_SEED).for_each(|_| world.step_with_faults());
        for (what, count) in world.heal_and_drain() {
            *totals.entry(what).or_default() += count;
        }
    }
    println!("{steps} steps from seed {first_seed}: {totals:?}");
    // A simulation that reaches none of these would prove nothing.
    for what in [
        "input",
        "hold",
        "turn",
        "restart",
        "resend",
        "ok",
        "busy",
        "human_control",
        "stopped",
        "pending",
        "read_first",
    ] {
        assert!(totals.contains_key(what), "the simulation never reached: {what}");
    }
}
