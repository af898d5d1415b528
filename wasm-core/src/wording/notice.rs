//! The lines that follow a headline.

use protocol::{counted, shorten};

use super::{done, effects, problem};
use crate::step::notice::{Busy, Notice};
use crate::step::problem::Problem;
use crate::view::lines::Gap;
use crate::view::text::quoted;

const MOST_LISTED_REQUESTS: usize = 3;

pub fn words(notice: &Notice) -> String {
    use Notice::*;
    match notice {
        HttpStatus(status) => format!("The server answered with HTTP {status}."),
        Alert { message } => format!("The page showed an alert, now closed: {}", quoted(message)),
        Messages(messages) => effects::messages(messages),
        Exchanges(exchanges) => effects::exchanges(exchanges),
        EndedMeanwhile(exchange) => effects::ended_meanwhile(exchange),
        Threw { error, count } => effects::threw(error, *count),
        SentToSocket { answered: true } => "The page sent a message over a WebSocket, and got an answer.".into(),
        SentToSocket { answered: false } => {
            "Still pending: an answer over a WebSocket, if one is due. Use `wait` if you need it.".into()
        }
        Prompted(prompt) => effects::prompted(*prompt),
        SentToOtherApp => {
            "The server sent the tab to another app. Chrome asks the owner about that, and the page takes \
                           no input meanwhile: `handoff`, or close the prompt with `open` or `history reload`."
                .into()
        }
        LoginWanted => {
            "The server wants a login (HTTP 401) in Chrome's own prompt, which only the owner can fill in: `handoff`."
                .into()
        }
        DialogOpened(dialog) => format!("Now {}", problem::open_dialog(dialog)),
        ModalOpened => "A modal dialog has opened over the page.".into(),
        ModalClosed => "The modal dialog has closed.".into(),
        FileChooserOpened => "That opened a file chooser: call `upload` with the same target.".into(),
        FocusMoved(control) => format!("The focus is on {control}."),
        Blocked(Problem::Write(cause)) => format!("Meanwhile {}", super::writes::problem(cause)),
        Blocked(cause) => format!("The page was kept from moving: {}", problem::words(cause)),
        PopupOpened { popup } => format!("The page has opened the popup {popup}; pass it as `tab` to use it."),
        PopupFollowed { popup, opener } => {
            format!("That opened the popup {popup}, which is now your current tab; you came from {opener}.")
        }
        PopupClosed { popup, opener } => format!("The popup {popup} has closed, and you are back in {opener}."),
        PopupNeverCame => "The page tried to open a popup, which did not appear.".into(),
        PopupCameAndWent => "That opened a popup, which has closed again.".into(),
        Downloaded { name, path, .. } => format!("Downloaded {} to {path}", quoted(name)),
        DownloadFailed { name, cause, .. } => format!("The download of {} failed. Chrome says {cause}.", quoted(name)),
        EarlierDownload(ending) => format!("From an earlier step: {}", words(ending)),
        DownloadWithheld { may_ask } => format!(
            "A popup has downloaded a file from a site that you may not use, so it is not yours.{}",
            if *may_ask { " `open` with the file's address asks the owner." } else { "" },
        ),
        DownloadHeldBack { name, insecure, .. } => format!(
            "Chrome holds back the download of {}, {}. Only the owner can keep it, in Chrome's list of downloads{}.",
            quoted(name),
            if *insecure { "since it comes over plain http" } else { "since it may be harmful" },
            if *insecure { "; or try the file's https address" } else { "" },
        ),
        HistoryLost => "The tab had to be started anew, so it has no page to go back to.".into(),
        LeftDeniedPage => {
            "The site's service worker had answered before the gates could, so the tab is now blank.".into()
        }

        PendingRequests(requests) => pending_requests(requests),
        PendingLoad => "Still pending: the page is loading. Use `wait` if you need the rest.".into(),
        PendingInPage(Busy::Timer | Busy::Message) => "Still pending: a timer in the page.".into(),
        PendingInPage(Busy::Animation) => "Still pending: an animation in the page.".into(),
        PendingInPage(Busy::Changes) => "Still pending: changes in the page.".into(),
        PendingInPage(Busy::Socket) => words(&SentToSocket { answered: false }),
        PendingDownloadStart => {
            "Still pending: a download that the page asked for has not begun. If it does, `wait` or a later reply gives its path."
                .into()
        }
        PendingDownload { name } => {
            format!("Still pending: the download of {}. `wait` or a later reply gives its path.", quoted(name))
        }

        ClickNotReported => "The page did not report receiving the click.".into(),
        InputMayBeLost => "Chrome let go of the tab during the input, so some of it may not have arrived.".into(),
        TypingInterrupted => "The page moved on before all of the text was typed.".into(),
        LastKeysMayBeLost => "The page moved on during the last few keys, so they may not all have arrived.".into(),
        EnterNotPressed => "Enter was not pressed, since the page had moved on.".into(),
        MenuLeftOpen => "Its menu would not close, and is still open.".into(),
        ChoicesDropped(labels) => format!("No longer chosen: {}.", done::listed(labels)),
        Copied { characters } => format!("Copied {} to your own clipboard.", counted(*characters, "character")),
        CopyTooLarge => "What was copied is over 1 MiB, so your clipboard is empty.".into(),
        ClipboardEmpty => "Your clipboard is empty: it holds only what you have copied, and never the owner's.".into(),
        ChoiceNotMarked => "Its menu stayed open and did not mark the option, so the page may have refused it.".into(),
        CutOff { verb } => format!("The {verb} was cut off, and may have happened in part."),

        DialogDismissed => "The dialog that was open has been dismissed.".into(),
        ForeignFrameRemoved => {
            "Another extension's frame was removed from the page, since Chrome bars agents while it is there.".into()
        }
        TabRestored => "The tab had been closed to save resources, so its page was loaded anew: \
                        form entries and old refs are gone."
            .into(),

        Notice::Gap(what) => gap(*what),
        MoreParts { number, count, verb, searchable } => {
            let search = if *searchable { ", or `find` to search them all" } else { "" };
            format!("This is part {number} of {count}: `{verb}` with `part` gives the others{search}.")
        }
        ShownBriefly => "(`snapshot` shows all, or with `find` a part.)".into(),
        FramesNotInText => "Frames are not in this text; see `snapshot`.".into(),
        PictureCropped => "Only its part within the viewport is shown.".into(),
        PictureLacksInside(inner) => format!(
            "Of {inner}, only what is in view is shown. For the rest, `scroll` with that target and take another."
        ),
        PictureShortened { pixels } => format!("Only the first {pixels} pixels are shown. Scroll for the rest."),
        PictureHasParts { count } => {
            format!("That is too small to read. `screenshot` with `part`, from 1 to {count}, gives it in parts.")
        }
        LabelsLeftOut { count } => {
            format!("{} further down got no label. Give a `target` or a `part`.", counted(*count, "control"))
        }
        PageObstructed(cause) => format!("Now {}", problem::words(cause)),
        PageNotShown(cause) => format!("Its page can't be shown ({}: {})", cause.code().name(), problem::words(cause)),

        PagingStopped(cause) => format!("The next page was not had: {}", problem::words(cause)),
        PassEnded { by_owner: true } => {
            "The owner has ended your pass. Stop its job, and ask the user before you go on.".into()
        }
        PassEnded { by_owner: false } => {
            "Your pass has run out. If its job is not done, ask for another with `pass`.".into()
        }
        Secret(notice) => super::secrets::notice(notice),
        Write(notice) => super::writes::notice(notice),
        Table(notice) => super::table::notice(notice),
        Emulation(notice) => super::emulation::notice(notice),
        Tool(notice) => super::tools::notice(notice),
        Log(notice) => super::logs::notice(notice),
        ScriptCall { number, summary } => format!("{number}. {summary}"),
    }
}

fn pending_requests(requests: &[String]) -> String {
    let first: Vec<_> = requests.iter().take(MOST_LISTED_REQUESTS).map(|request| shorten(request, 120)).collect();
    let count = counted(requests.len(), "request");
    format!(
        "Still pending: {count} ({}). Use `wait` with a text or a timeout if you need the result.",
        first.join(", ")
    )
}

fn gap(gap: Gap) -> String {
    let cut = |what: &str| format!("Cut: {what}. Use `within` to read a part of it.");
    match gap {
        Gap::TooDeep { levels } => cut(&format!("content nested more than {levels} levels deep is left out")),
        Gap::TooLarge => cut("the page is too large to read whole, and its end is left out"),
        Gap::Pdf(gap) => super::pdf::gap(gap),
    }
}
