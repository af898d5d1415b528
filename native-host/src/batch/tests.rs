use std::cell::RefCell;

use futures::FutureExt;
use serde_json::{Value, json};

use super::*;

fn chain_of(steps: &Value) -> Step {
    let action = match steps {
        Value::String(lines) => Action::Do { steps: lines.clone() },
        steps => Action::Batch { steps: steps.as_array().unwrap().clone() },
    };
    Step { tab: Some("a".into()), ..action.into() }
}

fn refusal_of(steps: &Value) -> String {
    Plan::of(&chain_of(steps).action, Author::Model).err().unwrap().message
}

/// Runs lines or JSON steps on the tab `a`. Gives the reply, and each call as `verb tab`, followed by what it shows.
fn play(steps: Value, budget_ms: u64, answer: impl Fn(&Action, Reply) -> Reply) -> (Reply, Vec<String>) {
    let calls = RefCell::new(Vec::new());
    let call = |step: Step, options: CallOptions| {
        let verb = if step.action == (Action::Changes {}) { "changes" } else { step.action.verb() };
        let tab = step.tab.as_deref().unwrap_or("-");
        let shows = match options.detail {
            _ if options.quiet => " quiet",
            Detail::Whole => "",
            Detail::Brief => " brief",
            Detail::Essentials => " essentials",
        };
        calls.borrow_mut().push(format!("{verb} {tab}{shows}"));
        let view = if options.quiet { None } else { Some(format!("<{verb}>")) };
        std::future::ready(answer(&step.action, Reply { tab: step.tab, view, ..Reply::saying(verb) }))
    };
    let chain = chain_of(&steps);
    let plan = Plan::of(&chain.action, Author::Model).unwrap().unwrap();
    let reply = run(call, &chain, &plan, CallOptions::within(budget_ms)).now_or_never().unwrap();
    (reply, calls.take())
}

fn click() -> Value {
    json!({"do": "click", "target": "e1"})
}

fn hover() -> Value {
    json!({"do": "hover", "target": "e1"})
}

#[test]
fn only_looks_asked_views_and_the_last_step_show_the_page() {
    let steps = json!([click(), {"do": "read"}, {"do": "hover", "target": "e1", "view": "yes"}, click()]);
    let (reply, calls) = play(steps, 60_000, |_, reply| reply);
    assert_eq!(calls, ["click a quiet", "read a", "hover a", "click a"]);
    assert_eq!(
        reply.text(),
        "a: ran 4 steps\n1. a: click\n2. a: read\n<read>\n3. a: hover\n<hover>\n4. a: click\n<click>"
    );
}

#[test]
fn the_first_failure_ends_it_and_shows_what_the_earlier_steps_did() {
    let (reply, calls) = play(json!([click(), hover(), click()]), 60_000, |action, reply| match action {
        Action::Hover { .. } => Reply { tab: reply.tab, ..Code::Covered.because("it is covered").into() },
        _ => reply,
    });
    assert_eq!(calls, ["click a quiet", "hover a quiet", "changes a"]);
    assert_eq!(reply.first_line(), "covered: step 2 of 3 failed, after 1 ran: it is covered");
    assert_eq!(reply.view.as_deref(), Some("<changes>"));
}

#[test]
fn a_last_step_without_a_view_is_followed_by_one_only_if_it_was_a_look() {
    let calls = |last| play(json!([click(), last]), 60_000, |_, reply| Reply { view: None, ..reply }).1;
    assert_eq!(calls(json!({"do": "screenshot"})), ["click a quiet", "screenshot a", "changes a"]);
    assert_eq!(calls(click()), ["click a quiet", "click a"]);
    assert_eq!(calls(json!({"do": "release"})), ["click a quiet", "release a"]);
}

#[test]
fn it_follows_its_agent_into_a_popup_and_out_of_a_closed_tab() {
    let steps = json!([click(), {"do": "read", "tab": "other"}, hover(), {"do": "close"}, {"do": "read"}]);
    let (_, calls) = play(steps, 60_000, |action, reply| match action {
        Action::Click { .. } => Reply { tab: Some("popup".into()), ..reply },
        _ => reply,
    });
    assert_eq!(calls, ["click a quiet", "read other", "hover popup quiet", "close popup quiet", "read -"]);
}

#[test]
fn each_step_knows_the_pages_of_those_before_it_but_the_closing_look_takes_what_is_there() {
    let known = RefCell::new(Vec::new());
    let call = |step: Step, options: CallOptions| {
        known.borrow_mut().push(json!(options.earlier_pages));
        let page = Some(known.borrow().len() as i32);
        std::future::ready(Reply { tab: step.tab, page, ..Reply::default() })
    };
    let chain = chain_of(&json!([click(), {"do": "read", "tab": "b"}, {"do": "screenshot"}]));
    let plan = Plan::of(&chain.action, Author::Model).unwrap().unwrap();
    run(call, &chain, &plan, CallOptions::within(60_000)).now_or_never().unwrap();
    assert_eq!(known.take(), [json!({}), json!({"a": 1}), json!({"a": 1, "b": 2}), json!({})]);
}

#[test]
fn no_step_begins_without_time_for_it() {
    let (reply, calls) = play(json!([click()]), LEAST_STEP_MS - 1, |_, reply| reply);
    assert_eq!((reply.code, calls.len()), (Some(Code::Timeout), 0));
}

#[test]
fn the_earliest_views_are_dropped_for_length() {
    let steps = json!([{"do": "read"}, {"do": "read"}, {"do": "read"}]);
    let (reply, _) = play(steps, 60_000, |_, reply| Reply { view: Some("x".repeat(25_000)), ..reply });
    assert_eq!(reply.notices[1], "(its view is dropped for length)");
    assert!((50_000..60_000).contains(&reply.text().len()));
}

#[test]
fn a_bad_step_is_refused_by_its_number() {
    for (step, why) in [
        (json!("click"), "a step is an object"),
        (json!({"target": "e1"}), "`do` must name the verb"),
        (json!({"do": "click"}), "click: `target` is missing"),
        (json!({"do": "batch", "steps": [click()]}), "a batch can't hold another"),
        (json!({"do": "snapshot", "all": true}), "`all` is for the command line"),
    ] {
        let message = refusal_of(&json!([click(), step]));
        assert!(message.starts_with(&format!("step 2: {why}")), "{message}");
    }
}

#[test]
fn a_reply_that_names_no_tab_leaves_the_chain_on_its_own() {
    let (_, calls) = play(json!("tabs\nclick a"), 60_000, |_, reply| Reply { tab: None, ..reply });
    assert_eq!(calls, ["tabs a quiet", "click a brief"]);
}

#[test]
fn lines_are_brief_and_say_which_steps_ran_and_which_are_left() {
    let steps = json!("click a\n\nhover b\ntype Password hunter2\nclick c");
    let (reply, calls) = play(steps, 60_000, |action, reply| match action {
        Action::Hover { .. } => Reply { tab: reply.tab, ..Code::NotFound.because("no b").into() },
        Action::Changes {} => Reply { notices: vec!["A dialog.".into()], ..reply },
        _ => reply,
    });
    assert_eq!(calls, ["click a quiet", "hover a quiet", "changes a brief"]);
    assert_eq!(
        reply.text(),
        "not_found: step 2 of 4 failed, after 1 ran: no b\n1. click\n2. failed. A dialog.\n\
         Not run: steps 3 to 4, from the `type` on line 4.\n<changes>"
    );
    let steps: Vec<_> = reply.steps.unwrap().iter().map(|step| (step.ok, step.code)).collect();
    assert_eq!(steps, [(true, None), (false, Some(Code::NotFound))]);
}

#[test]
fn a_look_at_part_of_the_page_is_followed_by_what_must_not_be_missed() {
    let last_call = |steps| play(json!(steps), 60_000, |_, reply| reply).1.pop().unwrap();
    assert_eq!(last_call("click a\nsnapshot --find b"), "changes a essentials");
    assert_eq!(last_call("click a\nsnapshot"), "snapshot a brief");
    assert_eq!(last_call("click a --view\nread"), "read a brief");
}

#[test]
fn a_bad_line_is_refused_by_its_number() {
    for (line, why) in [
        ("clik Save", "there is no verb `clik`"),
        ("fill Name Ann", "there is no verb `fill`. Use `type`"),
        ("install", "there is no verb `install`"),
        ("{\"do\": \"click\"}", "JSON steps are for `batch`"),
        ("click", "<TARGET>"),
        ("click Save all", "`all` is one argument too many"),
        ("click Save --force", "--force"),
        ("click Save --help", "--help"),
        ("scroll sideways", "must be one of up, down"),
        ("do 'click a'", "can't hold another"),
        ("screenshot --out /etc/passwd", "`out` is for the command line"),
        ("acquire --on-wake reboot", "--on-wake"),
    ] {
        let message = refusal_of(&json!(format!("# first\nclick a\n{line}")));
        assert!(message.starts_with("line 3: ") && message.contains(why), "{message}");
        assert!(message.ends_with("No step was run."), "{message}");
    }
    assert!(refusal_of(&json!("click a\n".repeat(101))).starts_with("line 101: `do` takes 1 to 100 steps"));
    assert!(refusal_of(&json!("# nothing")).contains("got none"));
}
