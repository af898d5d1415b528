//! The headline of a step that failed: what happened, and what to do next.

use protocol::{Failure, counted, shorten};

use super::{done, guess, refusal};
use crate::step::problem::{Dialog, DialogKind, Holder, Permission, Problem, Subject, Unmet};
use crate::view::address::without_credentials;
use crate::view::text::quoted;

pub fn words(problem: &Problem) -> String {
    use Problem::*;
    match problem {
        SwitchedOff => Failure::switched_off().message,
        CodeSurfaceOff => "the code surface is off. Use the other verbs, or ask the owner to turn it on.".into(),
        EvalOff => "`eval` is off. Use the other verbs, or ask the owner to turn it on.".into(),
        ReadOnly { verb } => {
            format!("this profile is read-only, so `{verb}` is refused. You can open, scroll and read pages.")
        }
        AddressUnreadable => "the tab's address can't be checked. Use `open` to go elsewhere.".into(),
        SchemeDenied { scheme } => format!("agents can't use {scheme}: addresses. Open an http or https one."),
        SiteDenied(site) => format!("{site} is on the owner's deny list. Don't try another way there; tell the user."),
        FrameNotAllowedYet(what) => {
            format!("{} is on a site that is not allowed yet. Repeat the call to ask.", subject(what))
        }
        AwaitingOwner { permission: what, acted } => format!(
            "the owner has been asked, in Tabwarden's side panel, to allow {}. {}. Repeat the call.",
            permission(what),
            if *acted { "The page was kept from loading" } else { "Nothing was done" }
        ),
        OwnerRefused(what) => format!("the owner did not allow {}. Don't retry; tell the user.", permission(what)),
        TooManyQuestions => "too many questions wait for the owner. Ask the user to answer them.".into(),
        FormChanged => {
            "the form changed while the owner was asked. Nothing was done. Check it, and repeat the call.".into()
        }

        LedToNewSite(site) => format!("{site} is not allowed yet; `open` it to ask the owner."),
        LedToFile => "it tried to open a file.".into(),
        SubmittedUnconfirmed => "it tried to submit a form that the owner has not confirmed.".into(),
        PopupDenied(cause) => format!("a popup was closed unread: {}", words(cause)),
        PopupWithoutRoom(cause) => format!("a popup was closed: {}", words(cause)),
        Blocked { done, cause } => format!("{}, but {}", done::words(done), words(cause)),

        Stopped { agent } => Failure::stopped(agent).message,
        NoCurrentTab => "you have no tab. Call `open` first.".into(),
        NoSuchTab { tab } => Failure::no_such_tab(tab).message,
        TabClosed { tab } => format!("{tab} has closed. `tabs` lists the others."),
        TabTaken { tab, by, place, waiting } => tab_taken(tab, by, *place, *waiting),
        StillQueued(cause) => format!("{} Your place is kept.", words(cause)),
        NoLongerQueued => "you have left its queue. Call `acquire` again.".into(),
        QueueFull { tab, most } => format!("{most} agents already wait for {tab}. Use `open` with `new`."),
        ReleasedMeanwhile { tab } => format!("another call of yours has released {tab}. Call `acquire` to go on."),
        HandedOff { tab } => format!(
            "the owner has {tab} now, and sees your reason. You are number 1 in its queue. Tell the user, then call \
             `acquire` with `wait`: it returns when they press Return to agents."
        ),
        ReadFirst { tab, dialog } => read_first(tab, dialog.as_ref()),
        TooManyTabs { tabs } => {
            format!("you have as many tabs open as `max-tabs` allows. Close one of {}.", tabs.join(", "))
        }

        RefGone(number) => {
            format!("e{number} is no longer on the page. Nothing was done. Use a ref from the page below.")
        }
        RefUnknown(number) => format!("this tab has never had a ref e{number}. Take a snapshot to see its refs."),
        PointOutside { x, y, width, height } => {
            format!("{x},{y} is outside the viewport, which is {width} by {height}. Take a screenshot.")
        }
        NoMatch { target, usage, total, nearest } => guess::no_match(target, *usage, *total, nearest),
        Ambiguous { target, total, first } => guess::ambiguous(target, *total, first),
        Refused { subject: what, refusal } => format!("{} {}", subject(what), refusal::words(refusal)),
        DocumentGone(what) => format!("the page changed under {}. Use a ref from the page below.", subject(what)),

        Crashed => "the page has crashed. `history reload` or `open` recovers it.".into(),
        PageLost => "the tab has lost its page since the earlier steps, and with it whatever they had entered. \
                     See what it has now, and start again from there."
            .into(),
        Unresponsive => {
            "the page does not answer; it may be in an endless loop. `history reload` or `open` recovers it.".into()
        }
        SharedTabStuck => "the owner's tab could not be recovered. Use `open` with `new`.".into(),
        DialogOpen(dialog) => open_dialog(dialog),
        AwaitingNextPage => "the tab is still waiting for its next page. Try again, or `open` another.".into(),
        InputLost => {
            "the page did not receive the input, so nothing was done. One of Chrome's own prompts may be over \
                      the tab: `handoff` lets the owner answer it, and `open` or `history reload` closes it."
                .into()
        }
        KeepsReloading => "the page keeps reloading itself. Use `open` to go elsewhere.".into(),
        NavigationTimedOut => {
            "the next page did not answer in time, and loading it was stopped. Try again later.".into()
        }
        LoadFailed { url, error, posted } => load_failed(url, error, *posted),

        ChromeRefused { why } => {
            format!("Chrome could not do it ({}). Take a snapshot and try again.", shorten(why, 200))
        }
        AttachRefused { why, by_policy: true } => {
            format!(
                "an enterprise policy keeps agents out of this browser ({why}). Tell the user: `tabwarden doctor` names it."
            )
        }
        AttachRefused { why, .. } => {
            format!("Chrome won't let agents use this page ({why}). Use `open` to go elsewhere.")
        }
        AddressRefused { why } => format!("Chrome refused the address: {why}."),
        TabNotOpened { why } => format!("Chrome could not open a tab ({why}). Try again."),

        NoHistory(go) => format!("this tab has no page to go {} to. Use `open`.", <&str>::from(go)),
        WouldResubmit => "this page is a form's result, and a reload would submit the form again. \
                          `open` its address to load it without that."
            .into(),
        MiddleClickOnFrame => {
            "a middle click on a frame could paste what the owner has selected. Name something in the frame.".into()
        }
        NoSuchPart { count: 1 } => "it has only 1 part.".into(),
        NoSuchPart { count } => format!("it has only {}. Ask for one from 1 to {count}.", counted(*count, "part")),
        WaitedInVain { ms, unmet: what } => {
            format!("{}, and {}. Take a snapshot, or wait again.", done::waited(*ms), unmet(what))
        }
        NotFollowedBy { done, unmet: what } => format!("{}, but {}.", done::words(done), unmet(what)),
        TabUsedMeanwhile => {
            "other steps have been taken in the tab since the flow's last, so it may be another page. Nothing was done."
                .into()
        }
        NotOwnTab => "that tab is an agent's, or shared. Teach in a tab of your own.".into(),
        TabIsTaught => "you are teaching a task in that tab. Press Finish first.".into(),
        HasLesson => "save or discard the task that you have taught first.".into(),
        NoLesson => "no task has been taught.".into(),
        MovedDuringPicture => "the page moved on while its picture was taken. Try again.".into(),
        NotAList(element) => format!("{element} is not a list of options. Use `click` or `type`."),
        RadioStaysOn(element) => format!("{element} can't be unchecked. Check another of its group."),
        NotToggled { element, on } => {
            format!("{element} was clicked, but the page did not leave it {}.", done::checked(*on))
        }
        NoFileChooser(element) => {
            format!(
                "{element} was clicked, but opened no file chooser, and takes no dropped files. If it opened a menu, give `upload` the item that asks for a file."
            )
        }
        NoFocusForText(element) => {
            format!("{element} would not take the focus, so nothing was typed. Take a snapshot.")
        }
        NoFocusForKeys(element) => format!("{element} can't take the focus. Click it, then `press` without a target."),
        FocusTaken { element, by } => format!(
            "the page moved the focus from {element} to {by}, so typing stopped. Nothing went there. \
             See below what the field holds, and `type` the rest with `append`."
        ),
        TextRejected { element, holds } => {
            format!("{element} did not take the text, and holds {}. Check what it accepts.", done::field_content(holds))
        }
        TextAltered { element, holds } => format!(
            "{element} holds {}, not what was typed, so nothing more was done. Type it another way, or go on if that will do.",
            done::field_content(holds)
        ),
        NotSubmitted(cause) => format!("the text was typed, but not submitted: {}", words(cause)),
        NoDialog => "no dialog is open. Take a snapshot: one drawn by the page has refs to click.".into(),
        NothingToBorrow => "this is a managed profile, where the owner has no tabs. `borrow` needs the owner's own \
                            Chrome, which `tabwarden install` connects."
            .into(),
        AwaitingLoan => "the owner has been asked, in Tabwarden's side panel, to choose a tab. Tell the user, and \
                         repeat the call."
            .into(),
        LoanDeclined => "the owner chose not to share a tab. Don't retry; ask the user.".into(),
        AwaitingPick => "the owner has been asked, in the tab and in Tabwarden's side panel, to point. Tell the user, \
                         and repeat the call."
            .into(),
        PickDeclined => "the owner chose not to point at anything. Don't retry; ask the user.".into(),
        PickedIsGone => "what the owner pointed at is no longer on the page. Call `pick` again.".into(),
        EvalThrew { error } => format!("the script threw {}. Correct it and try again.", quoted(&shorten(error, 500))),

        ScriptThrew { error, line } => {
            let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
            format!("the script threw{place}: {}. Correct it and run the rest.", quoted(&shorten(error, 1000)))
        }
        ScriptTimedOut => "the script went on too long, or ran out of memory, and was ended.".into(),
        ScriptEnded => "its script has ended.".into(),
        SandboxDied => "the script's sandbox died. Try again.".into(),
        NotForScripts => "a script can't do that.".into(),
        TooManyScriptCalls { most } => format!("a script makes at most {most} calls."),
        TooManyScriptSteps { most } => format!("in a task, a script takes at most {most} steps."),
        OutOfSteps => Failure::out_of_steps().message,
        QueryNeedsTarget => "that question needs a target.".into(),
        NotAppeared(target) => format!("{target} has not appeared."),

        TooManyCalls => "too many calls are running in this browser. Wait for some to end.".into(),
        OutOfTime => "the call ran out of time. Take a snapshot to see where things stand.".into(),
        Cancelled => "the call was cancelled.".into(),
        HubAway => "Tabwarden's hub is not connected. Run `tabwarden doctor`.".into(),
        HubMisunderstood => "the hub gave an answer that this extension cannot read. Run `tabwarden doctor`.".into(),
        OutcomeUnknown => Failure::outcome_unknown().message,
        NotForOneTab { verb } => format!("`{verb}` is not about one tab."),

        NotFromOwnPanel => "only that browser's own panel can do this.".into(),
        CommandForHub => "that command is for the hub.".into(),
        NotInControl => "take control of the tab first.".into(),
        NotAWebAddress => "only http and https addresses open here.".into(),
        NotAWebPage => "only web pages can be shared.".into(),
        DeniedSiteNotShared(site) => format!("{site} is on the deny list."),
        HubNotRunning => "Tabwarden's hub is not running. It starts with an agent's next call.".into(),
        AnotherAgentsTab => "that tab is private to another agent.".into(),
        NothingPointedAt => "point at something in the page first.".into(),
        ChooserGone => "the page is no longer asking for that.".into(),

        Pass(problem) => super::passes::problem(problem),
        Secret(problem) => super::secrets::problem(problem),
        Write(problem) => super::writes::problem(problem),
        Table(problem) => super::table::problem(problem),
        Pdf(problem) => super::pdf::problem(problem),
        Emulation(problem) => super::emulation::problem(problem),
        Tool(problem) => super::tools::problem(problem),
        Log(problem) => super::logs::problem(problem),
        Relayed(failure) => failure.message.clone(),
    }
}

pub fn open_dialog(dialog: &Dialog) -> String {
    let what = match dialog.kind {
        DialogKind::BeforeUnload => "the page asks whether to leave it".to_owned(),
        kind => format!("a {kind} dialog is open: {}", quoted(&dialog.message)),
    };
    format!("{what}. Answer with `dialog` accept or dismiss.")
}

fn subject(subject: &Subject) -> String {
    match subject {
        Subject::Element(control) => control.to_string(),
        Subject::Target(target) => target.to_string(),
        Subject::Point => "the point".into(),
        Subject::Focus => "the focus".into(),
        Subject::Page => "the page".into(),
        Subject::ThatTab => "it".into(),
    }
}

fn permission(permission: &Permission) -> String {
    match permission {
        Permission::Visit { agent, site } => format!("{agent} to use {site}"),
        Permission::Submit(site) => format!("this submission on {site}"),
        Permission::Secret { name, site } => format!("the secret {name} on {site}"),
        Permission::Upload(site) => format!("this upload on {site}"),
    }
}

fn tab_taken(tab: &str, by: &Holder, place: Option<usize>, waiting: usize) -> String {
    let who = match by {
        Holder::Agent(name) => format!("{name} has {tab}"),
        Holder::Owner => format!("the owner has {tab}"),
        Holder::OwnerForNow => format!("the owner is using {tab}"),
    };
    let place = match place {
        Some(place) => format!("You are number {place} in its queue"),
        None => format!("You are not in its queue ({waiting} waiting)"),
    };
    format!("{who}. {place}. Call `acquire` with `wait` to get it, or `open` with `new` for another tab.")
}

fn read_first(tab: &str, dialog: Option<&Dialog>) -> String {
    let line = format!(
        "since you saw {tab}, someone else has driven it or its popup has closed. Nothing was done. Look at the page, then act."
    );
    match dialog {
        Some(dialog) => format!("{line} Now {}", open_dialog(dialog)),
        None => line,
    }
}

fn load_failed(url: &str, error: &str, posted: bool) -> String {
    let advice = if error.starts_with("net::ERR_CERT") || error.starts_with("net::ERR_SSL") {
        "Chrome doesn't trust the site's certificate or connection, and no step gets past that. Tell the user: in their \
         own Chrome, a `handoff` lets them decide, and for a managed profile they can add the host to `insecure-hosts`"
    } else if error == "net::ERR_INTERNET_DISCONNECTED" {
        "The browser is offline. If `emulate` made it so, `emulate --offline=false` ends that"
    } else if posted {
        "It is a form's result; `open` the address to load it without the form"
    } else {
        "Check the address, or try again"
    };
    format!("{} could not be loaded: {error}. {advice}.", without_credentials(url))
}

fn unmet(unmet: &Unmet) -> String {
    match unmet {
        Unmet::TextAbsent(text) => format!("{} has not appeared", quoted(text)),
        Unmet::TextPresent(text) => format!("{} is still there", quoted(text)),
        Unmet::AddressUnlike { url, pattern } => {
            format!("it has not led to {pattern}: the address is {}", without_credentials(url))
        }
        Unmet::AddressStill(url) => format!("the address is still {}", without_credentials(url)),
        Unmet::WriteFailed(request) => {
            format!("its request has failed ({request}). If that does no harm, give the line an `--expect-text`")
        }
        Unmet::DownloadLost => "its download has not arrived".into(),
    }
}
