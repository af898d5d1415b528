//! What of a step's result should follow it again, with other values and on another day.

use protocol::Action;
use protocol::expectation::path_pattern;
use protocol::flow::Trace;
use url::Url;

use super::marking::Marker;

const LEAST_MESSAGE_CHARS: usize = 4;
const MOST_MESSAGE_WORDS: usize = 8;
const QUOTES: [char; 7] = ['"', '“', '”', '„', '«', '»', '`'];

/// A pattern for the address that the step led to, if that is another page. `by_value`: a value chose its target.
pub fn address(trace: &Trace, marker: &Marker, by_value: bool) -> Option<String> {
    let after = Url::parse(trace.ended_at.as_ref()?).ok().filter(Url::has_host)?;
    let before = trace.began_at.as_ref().and_then(|before| Url::parse(before).ok());
    let is_open = matches!(trace.action, Action::Open { .. });
    let is_same_host = is_open || before.as_ref().is_some_and(|before| before.host() == after.host());
    let is_back_from_popup = trace.tab != trace.ended_in && trace.ended_in == trace.first_tab;
    let has_stayed =
        is_same_host && before.is_some_and(|before| (before.path(), route(&before)) == (after.path(), route(&after)));
    if is_back_from_popup || (has_stayed && !is_open) {
        // The job was done in spite of that write, and any expectation lets a run go on past it.
        return if trace.has_failed_write { after.host_str().map(str::to_owned) } else { None };
    }
    let varies = |part: &str| part.contains(|c: char| c.is_ascii_digit() || "*$;".contains(c)) || marker.varies(part);
    let mut pattern = path_pattern(after.path(), varies);
    pattern.extend(route(&after).map(|route| format!("#{}", path_pattern(route, varies))));
    // Such as a user's page, whose address has a short name.
    if by_value && !pattern.contains('*') && after.query().is_none() {
        pattern = format!("{}/*", pattern.trim_end_matches('/').rsplit_once('/').map_or("", |(start, _)| start));
    }
    Some(if is_same_host { pattern } else { format!("{}{pattern}", after.host_str()?) })
}

/// The fragment, if an application keeps its page there.
fn route(address: &Url) -> Option<&str> {
    address.fragment()?.split('?').next().filter(|route| route.contains('/'))
}

/// The longest part of the page's message that names no record.
pub fn message(trace: &Trace, marker: &Marker) -> Option<String> {
    use Action::*;
    if !matches!(trace.action, Click { .. } | Press { .. } | Dialog { .. } | Type { submit: true, .. } | Upload { .. })
    {
        return None;
    }
    let text = marker.without_values(trace.message.as_ref()?);
    let runs =
        text.split(QUOTES).step_by(2).enumerate().flat_map(|(index, unquoted)| lasting_runs(unquoted, index == 0));
    // One word of several may be a month or a name.
    let runs =
        runs.filter(|run| run.contains(' ') || !text.trim().contains(' ') || !run.starts_with(char::is_uppercase));
    runs.min_by_key(|run| std::cmp::Reverse(run.len())).filter(|run| run.chars().count() >= LEAST_MESSAGE_CHARS)
}

/// Its runs of plain words. A capital may begin a name, unless it is the message's first letter.
fn lasting_runs(text: &str, is_start: bool) -> Vec<String> {
    let mut runs = vec![Vec::new()];
    for (index, word) in text.split(' ').filter(|word| !word.is_empty()).enumerate() {
        let bare = word.trim_end_matches(['.', ',', '!', ':', ';']);
        let is_plain = !bare.is_empty()
            && bare.chars().all(char::is_alphabetic)
            && (!bare.contains(char::is_uppercase) || (is_start && index == 0));
        if let Some(run) = runs.last_mut().filter(|run| is_plain && run.len() < MOST_MESSAGE_WORDS) {
            run.push(bare);
        }
        if !is_plain || bare != word {
            runs.push(Vec::new());
        }
    }
    runs.iter().map(|run| run.join(" ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn click() -> Trace {
        Trace::new(serde_json::from_value(serde_json::json!({"do": "click", "target": "Save"})).unwrap(), "t")
    }

    #[test]
    fn an_address_is_kept_without_what_varies() {
        let values = [("item".into(), "Steel kettle".into())].into();
        let marker = Marker::new(&values, [].into());
        for (after, by_value, expected) in [
            ("https://a.test/cart?page=2#top", false, None),
            ("https://a.test/orders/12/edit", false, Some("/orders/*/edit")),
            ("https://a.test/items/steel-kettle", true, Some("/items/*")),
            ("https://a.test/users/ann/", true, Some("/users/*")),
            ("https://a.test/cart#/done?a=1", false, Some("/cart#/done")),
            ("https://pay.test:8/", false, Some("pay.test/")),
        ] {
            let trace = Trace { began_at: Some("https://a.test/cart".into()), ended_at: Some(after.into()), ..click() };
            assert_eq!(address(&trace, &marker, by_value).as_deref(), expected);
        }
    }

    #[test]
    fn a_message_is_kept_without_the_record_that_it_names() {
        let values = [("item".into(), "steel kettle".into())].into();
        let marker = Marker::new(&values, [].into());
        for (said, expected) in [
            ("The book “a long and lower case title” was added successfully.", Some("was added successfully")),
            ("Order 1234 placed for Ann", Some("placed for")),
            ("Added steel kettle to your cart.", Some("to your cart")),
            ("Saved.", Some("Saved")),
            ("March 2027", None),
            ("3 / 4", None),
        ] {
            assert_eq!(message(&Trace { message: Some(said.into()), ..click() }, &marker).as_deref(), expected);
        }
    }
}
