//! The words of `pass`, and of what a pass refuses.

use protocol::counted;
use protocol::pass::{MAX_ITEMS, Terms};

use crate::step::passes::{PassDone, PassProblem};

const ASK: &str = "If the user's job needs it, ask with `pass`: give a reason, and";

pub fn done(done: &PassDone) -> String {
    match done {
        PassDone::Has { terms, left_ms, struck, holds_writes } => {
            let struck = match struck.count() {
                0 => String::new(),
                _ => format!(". The owner struck out: {}. Don't ask for that again", listed(struck)),
            };
            let writes =
                if *holds_writes { ". Each request that may change something still waits for the owner" } else { "" };
            let time = counted(left_ms.div_ceil(60_000) as usize, "minute");
            format!("you have a pass for {time}, and are confined to it: {}{struck}{writes}", listed(terms))
        }
        PassDone::HasNone => "you have no pass".into(),
        PassDone::Ended => "your pass has ended".into(),
    }
}

fn listed(terms: &Terms) -> String {
    fn part<T: ToString>(label: &str, items: impl IntoIterator<Item = T>) -> Option<String> {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        if items.is_empty() { None } else { Some(format!("{label} {}", items.join(", "))) }
    }
    let parts = [
        part("read", &terms.read),
        part("act on", &terms.act),
        part("secrets", &terms.secrets),
        part("run the flows", &terms.flows),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

pub fn problem(problem: &PassProblem) -> String {
    match problem {
        PassProblem::Awaiting => {
            "the owner has been asked, in Tabwarden's side panel, to approve the pass. Tell the user, and repeat the call."
                .into()
        }
        PassProblem::Declined => "the owner did not approve the pass. Don't retry; tell the user.".into(),
        PassProblem::Over => "the pass was approved, but has ended since. Ask the user before you ask again.".into(),
        PassProblem::TooLarge => format!("with what it has, your pass would have over {MAX_ITEMS} sites, secrets and flows."),
        PassProblem::SecretWithoutSite { name, origins } => format!("the secret {name} is only for {}, which the pass would lack. Add it to `act`.", origins.join(", ")),
        PassProblem::Outside(Some(site)) => format!("{site} is outside your pass. {ASK} the site as `read` or `act`."),
        PassProblem::Outside(None) => "your pass is for its sites, and for no file.".into(),
        PassProblem::OnlyToRead(site) => format!("your pass lets you only read {site}. {ASK} the site as `act`."),
        PassProblem::FlowEdited(name) => format!("the flow {name} is not the text that the owner approved. {ASK} its name as `flows`."),
        PassProblem::OutOfOrder(name) => format!("your pass lets you run {name} only whole and in order. Run it from its first step."),
        PassProblem::FlowLeftPass(name) => format!("your pass for the flow {name} has ended. Tell the user."),
        PassProblem::Sealed => "that tab is only for the flow that opened it. You may close it.".into(),
        PassProblem::LacksSecret(name) => format!("the secret {name} is not in your pass. {ASK} its name as `secrets`."),
    }
}
