//! A line for each kind of thing that an action was seen to do.

use protocol::{counted, shorten};

use crate::step::effects::{Exchange, Message, Prompt};
use crate::view::text::{defuse, quoted};

const MOST_LISTED: usize = 3;
const ERROR_CHARS: usize = 160;
const LABEL_CHARS: usize = 90;

pub fn messages(messages: &[Message]) -> String {
    let words =
        |Message { text, gone }: &Message| format!("{}{}", quoted(text), if *gone { " (gone again)" } else { "" });
    // The last ones say how it ended.
    let last = &messages[messages.len().saturating_sub(MOST_LISTED)..];
    format!("The page said {}{}.", last.iter().map(words).collect::<Vec<_>>().join(", "), more(messages.len()))
}

/// Failures first.
pub fn exchanges(exchanges: &[Exchange]) -> String {
    let (failed, fine): (Vec<_>, Vec<_>) = exchanges.iter().partition(|exchange| exchange.has_failed());
    let listed = |first: &[&Exchange]| {
        first.iter().take(MOST_LISTED).map(|exchange| exchange_words(exchange)).collect::<Vec<_>>().join(", ")
    };
    let parts = [("Failed", failed), ("Sent", fine)].into_iter().filter(|(_, exchanges)| !exchanges.is_empty());
    defuse(
        &parts.map(|(lead, all)| format!("{lead}: {}{}.", listed(&all), more(all.len()))).collect::<Vec<_>>().join(" "),
    )
}

pub fn ended_meanwhile(exchange: &Exchange) -> String {
    let verb = if exchange.has_failed() { "Failed" } else { "Ended" };
    defuse(&format!("{verb} meanwhile: {}.", exchange_words(exchange)))
}

fn exchange_words(Exchange { label, result }: &Exchange) -> String {
    match result {
        Ok(status) => format!("{} {status}", shorten(label, LABEL_CHARS)),
        Err(error) => format!("{} {error}", shorten(label, LABEL_CHARS)),
    }
}

pub fn threw(error: &str, count: usize) -> String {
    let others =
        if count > 1 { format!(", and {} more (`console`)", counted(count - 1, "error")) } else { String::new() };
    format!("The page's script threw {}{others}.", quoted(&shorten(error, ERROR_CHARS)))
}

pub fn prompted(prompt: Prompt) -> String {
    let (what, was_cancelled) = match prompt {
        Prompt::Print => ("to print", true),
        Prompt::OtherApp => ("to open another app", true),
        Prompt::Passkey => ("for a passkey", true),
        Prompt::FilePicker => ("for the system's own file picker", true),
        Prompt::Device => ("for a device or a screen to use", true),
        Prompt::Payment => ("for Chrome's payment sheet", true),
        Prompt::Location => ("for permission to know the location", false),
        Prompt::Notifications => ("for permission to show notifications", false),
        Prompt::Camera => ("for permission to use the camera or microphone", false),
    };
    let outcome = if was_cancelled { "That was cancelled" } else { "It has not been given" };
    format!("The page asked {what}. {outcome}, as only the owner can answer. If it is needed, `handoff`.")
}

fn more(count: usize) -> String {
    if count > MOST_LISTED { format!(" and {} more", count - MOST_LISTED) } else { String::new() }
}
