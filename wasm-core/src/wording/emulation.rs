//! The words for `emulate`.

use crate::step::emulation::{EmulationDone, EmulationNotice, EmulationProblem, Layout, Overflow};
use crate::view::text::quoted;

/// Every value is the page's own answer, not what was asked for.
pub fn done(EmulationDone { state, device }: &EmulationDone) -> String {
    let size = format!("{}x{}", device.width, device.height);
    if state.is_empty() {
        return format!("nothing is emulated; the viewport is {size}");
    }
    let either = |holds: bool, yes: &str, no: &str| if holds { yes } else { no }.to_owned();
    let location = state.location.map(|location| format!("location {location}")).unwrap_or_default();
    let traits = [
        (state.size.is_some() || state.is_mobile(), format!("size {size}")),
        (state.scale.is_some(), format!("scale {}", (device.scale * 100.0).round() / 100.0)),
        (state.is_mobile(), either(device.mobile, "mobile", "not mobile")),
        (state.scheme.is_some(), either(device.dark, "scheme dark", "scheme light")),
        (state.locale.is_some(), format!("locale {}", device.locale)),
        (state.timezone.is_some(), format!("timezone {}", device.timezone)),
        (state.location.is_some(), either(device.located, &location, "no location in this document")),
        (state.is_offline(), either(device.offline, "offline", "still online")),
    ];
    let told: Vec<_> = traits.into_iter().filter(|(is_set, _)| *is_set).map(|(_, words)| words).collect();
    format!("emulating {}", told.join(", "))
}

pub fn notice(notice: &EmulationNotice) -> String {
    match notice {
        EmulationNotice::Layout { viewport_width, layout } => layout_words(*viewport_width, layout),
        EmulationNotice::NeedsReload => {
            "A server learns of the locale or the phone from the next request: `history reload` shows its page for them.".into()
        }
        EmulationNotice::EndedByOwner => "The emulation ended when the owner took the tab.".into(),
    }
}

fn layout_words(viewport_width: u32, Layout { width, content_width, overflowing }: &Layout) -> String {
    let shrunk = if *width > viewport_width + 1 {
        format!("The page asks for no phone's layout, so it is laid out {width} pixels wide and shrunk. ")
    } else {
        String::new()
    };
    if *content_width <= width + 1 {
        return format!("{shrunk}Nothing overflows sideways.");
    }
    let culprit = |Overflow { selector, text, right }: &Overflow| match text.as_str() {
        "" => format!(" {} reaches to {right}.", quoted(selector)),
        _ => format!(" {} with {} reaches to {right}.", quoted(selector), quoted(text)),
    };
    let culprits: String = overflowing.iter().map(culprit).collect();
    format!("{shrunk}The page overflows sideways: it is {content_width} pixels wide, in {width}.{culprits}")
}

pub fn problem(problem: &EmulationProblem) -> String {
    match problem {
        EmulationProblem::UnknownTimezone(zone) => format!(
            "Chrome knows no time zone {}. Spell it as in Europe/Berlin, capitals included. Nothing was changed.",
            quoted(&protocol::shorten(zone, 60))
        ),
        EmulationProblem::HeldByAnotherTab => "another tab of this site emulates a locale or a time zone, and Chrome \
            has only one for both. Reset that tab first. Nothing was changed."
            .into(),
    }
}
