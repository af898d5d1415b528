//! The reader's refusals, each said of an element: "is disabled".

use protocol::shorten;

use crate::step::refusal::{OtherVerb, Refusal};
use crate::view::text::{defuse, quoted};

const LABEL_CHARS: usize = 80;

pub fn words(refusal: &Refusal) -> String {
    use Refusal::*;
    let stale = |what| format!("{what}. Nothing was done. Use a ref from the page below.");
    let unusable = |what| format!("{what}. Nothing was done. Take a snapshot to see why.");
    match refusal {
        Removed => stale("is no longer on the page"),
        Renamed { now } => format!("has changed its role or name, and is now {now}. Nothing was done."),
        RowChanged => stale("is in a row that has changed"),

        NotVisible => unusable("is not visible"),
        Disabled => unusable("is disabled"),
        ReadOnly => unusable("is read-only"),
        OutsideViewport => unusable("is outside the viewport, and scrolling does not bring it in"),
        FrameOutsideViewport => unusable("is in a frame that is outside the viewport"),
        Moving => "keeps moving.".into(),
        IgnoresPointer => "ignores the pointer.".into(),
        Covered { by, text, buttons } => {
            let says = if text.is_empty() { String::new() } else { format!(", which says {}", quoted(text)) };
            let buttons: String = buttons.iter().map(|button| format!(" {button}")).collect();
            let has = if buttons.is_empty() { "" } else { ", with" };
            format!("is covered by {by}{says}{has}{buttons}. Nothing was done. Close or move that first.")
        }

        TakesNoText { instead: OtherVerb::Select } => "takes no text; use `select`.".into(),
        TakesNoText { instead: OtherVerb::Upload } => "takes no text; use `upload`.".into(),
        TakesNoText { instead: OtherVerb::Click } => "takes no text; use `click` or `press`.".into(),
        WrongFormat { example } => format!("takes a value like {example}, and was left as it was."),
        NoSuchOption { wanted, labels, partial } => {
            format!("has no option {}. {}.", label(wanted), options(labels, *partial))
        }
        OptionDisabled { label } => format!("has the option {} disabled.", quoted(label)),
        NotAToggle => "is no checkbox, radio button or switch; use `click`.".into(),
        OneOptionOnly => "takes one option only.".into(),
        OneFileOnly => "takes one file only.".into(),

        ProbingSelector => {
            "tests a part of an attribute, in a page that has a secret. Name the target another way.".into()
        }
        BadSelector => "is not a valid CSS selector.".into(),
        Threw { error } => format!("could not be read: {}.", defuse(error)),
    }
}

fn label(text: &str) -> String {
    quoted(&shorten(text, LABEL_CHARS))
}

fn options(labels: &[String], partial: bool) -> String {
    if labels.is_empty() {
        return "It shows no options".into();
    }
    let list = labels.iter().map(|text| label(text)).collect::<Vec<_>>().join(", ");
    if partial { format!("Its nearest options are {list}") } else { format!("Its options are {list}") }
}
