use super::*;

fn numbered(count: usize, line: impl Fn(usize) -> String) -> Vec<String> {
    (1..=count).map(line).collect()
}

/// A word for each number, since names that differ only in figures count as alike.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

fn site_page(zone: &str, content: &[&str], first_ref: u32) -> View {
    let menu = numbered(8, |number| format!("{zone}: {{link Section {}}}", word(number)));
    let footer = numbered(4, |number| format!("{zone}: Small print {number} {{link Terms}}"));
    let content = content.iter().map(ToString::to_string).collect();
    View { document: first_ref.to_string(), ..View::sketch(&[menu, content, footer].concat(), first_ref) }
}

#[test]
fn what_was_shown_on_another_page_shrinks_to_a_line() {
    for zone in ["menu", "bar", "text"] {
        let mut shown = Shown::default();
        let first = page(&site_page(zone, &["# One"], 1), None, &mut shown);
        assert_eq!((first.kind, first.body.lines().count()), (ExcerptKind::Whole, 13));
        let second = page(&site_page(zone, &["# Two", "{button Save}"], 50), None, &mut shown);
        assert_eq!(
            second.body,
            "(8 lines as before: Section b … Section i)\n# Two\n[e58 button \"Save\"]\n\
             (4 lines as before: Small print 1 Terms … Small print 4 Terms)"
        );
    }
}

#[test]
fn messages_rows_and_the_main_text_are_shown_again() {
    let rows = numbered(5, |number| format!("text: A customer with a long name {number} | {{link Edit}}"));
    let text = numbered(5, |number| format!("The paragraph with the number {number}."));
    let messages = numbered(5, |number| format!("message: The field number {number} is required."));
    let view = View::sketch(&[rows, text, messages].concat(), 1);
    let mut shown = Shown::default();
    assert_eq!(page(&view, None, &mut shown), page(&view, None, &mut shown));
}

#[test]
fn a_long_page_keeps_its_message_its_form_and_its_first_rows_and_says_what_it_left_out() {
    let menu = numbered(200, |number| format!("menu: {{link Topic {}}}", word(number)));
    let rows = numbered(300, |number| format!("Order {number} | ${number} | {{button Refund}}"));
    let end = ["{textbox Note} {button Save}", "message: The card was declined."].map(String::from).to_vec();
    let view = View::sketch(&[menu, rows, end].concat(), 1);
    let mut shown = Shown::default();
    let Excerpt { kind, body, .. } = page(&view, None, &mut shown);
    assert!(kind == ExcerptKind::Brief && (3500..=BRIEF_CHARS).contains(&body.chars().count()), "{}", body.len());
    for kept in [
        "(menu: Topic b · Topic c",
        "Order 1 |",
        "Order 50 | $50 | [e250]",
        " lines left out)",
        "button \"Save\"",
        "declined",
    ] {
        assert!(body.contains(kept), "{kept} is not in {body}");
    }
    let rows_shown = body.matches("Order").count();
    assert!(body.contains(&format!("({} lines left out)", 300 - rows_shown)));
    assert!(!shown.has(view.lines[499].key()), "what was left out counts as shown");
}

#[test]
fn what_the_steps_changed_is_never_left_out() {
    let text = |changed: &str| {
        numbered(400, |number| {
            format!("Paragraph {number} {}", if number % 50 == 0 { changed } else { "is long enough" })
        })
    };
    let (last, now) = (View::sketch(&text("was"), 1), View::sketch(&text("has changed"), 1));
    assert_eq!(page(&now, Some(&last), &mut Shown::default()).body.matches("has changed").count(), 8);
}

#[test]
fn behind_a_new_dialog_only_a_change_of_words_is_a_change() {
    let last = View::sketch(&["{link Home}", "Cart 0 {button Pay}"], 1);
    let now = View::sketch(&["modal: Sure? {button Yes}", "Home", "Cart 1 Pay"], 3);
    assert_eq!(essentials(&now, Some(&last)).unwrap().body, "Sure? [e3 button \"Yes\"]\nCart 1 Pay");
    assert_eq!(essentials(&last, None), None);
}

#[test]
fn a_message_comes_before_more_changes_than_a_reply_can_hold() {
    let now =
        [numbered(600, |number| format!("A new paragraph with the number {number}")), vec!["message: Declined".into()]];
    let body = page(&View::sketch(&now.concat(), 1), Some(&View::default()), &mut Shown::default()).body;
    assert!(body.ends_with(" lines left out)\nDeclined"));
}

#[test]
fn rows_with_new_refs_are_shown_again() {
    for (row, is_same_address) in [("{button Book}", false), ("{button Book}", true), ("{link Book}", true)] {
        let rows = numbered(4, |number| format!("text: Dr Lee at {number} o'clock {row}"));
        let (last, now) = (View::sketch(&rows, 1), View::sketch(&rows, 10));
        let mut shown = Shown::default();
        page(&last, None, &mut shown);
        assert_eq!(page(&now, Some(&last).filter(|_| is_same_address), &mut shown).kind, ExcerptKind::Whole);
        assert!(page(&now, Some(&now), &mut shown).body.starts_with("(4 lines as before"));
    }
}
