//! The forms that a secret may take on its way through a page, a request or a server.

use base64::prelude::*;
use url::Url;

/// The ways in which a page, Chrome or the reader may write a secret without meaning to change it.
pub fn of_text(secret: &str) -> Vec<String> {
    let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let all_escaped = in_form.replace('+', "%20");
    let left_alone = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
    let as_uri_component =
        left_alone.iter().fold(all_escaped.clone(), |text, (escape, sign)| text.replace(escape, sign));
    let spaces_collapsed = secret.split_whitespace().collect::<Vec<_>>().join(" ");
    let pasted_into_address = ["http://a/a", "http://a/?", "http://a/#"].into_iter().filter_map(|start| {
        let address = Url::parse(&format!("{start}{secret}")).ok()?;
        address.as_str().strip_prefix(start).map(str::to_owned)
    });
    let json = serde_json::Value::from(secret).to_string();
    let in_json = json[1..json.len() - 1].to_owned();
    pasted_into_address
        .chain([all_escaped, as_uri_component, in_form, spaces_collapsed, in_json, secret.to_owned()])
        .collect()
}

/// The further ways in which servers escape text for JSON and HTML.
pub fn of_servers(secret: &str) -> Vec<String> {
    let in_json = |escapes: &dyn Fn(char) -> bool, upper: bool| {
        let escape = |unit: &mut u16| if upper { format!("\\u{unit:04X}") } else { format!("\\u{unit:04x}") };
        let spell = |c: char| match c {
            _ if escapes(c) => c.encode_utf16(&mut [0; 2]).iter_mut().map(escape).collect(),
            '"' | '\\' => format!("\\{c}"),
            _ => c.to_string(),
        };
        secret.chars().map(spell).collect::<String>()
    };
    let in_ascii = in_json(&|c| !c.is_ascii(), false);
    let in_text = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let in_attribute = |double, single| in_text.replace('"', double).replace('\'', single);
    vec![
        in_ascii.replace('/', "\\/"),
        in_ascii,
        in_json(&|c| "<>&".contains(c), false),
        in_json(&|c| !c.is_ascii() || "<>&'+\"`".contains(c), true),
        in_attribute("&quot;", "'"),
        in_attribute("&quot;", "&#39;"),
        in_attribute("&quot;", "&#039;"),
        in_attribute("&quot;", "&#x27;"),
        in_attribute("&#34;", "&#39;"),
        in_text,
    ]
}

/// What base64 makes of it, wherever in a longer text it starts, as it does in `user:password`. The letters at each
/// end depend on that text too, and are left out.
pub fn in_base64(secret: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    for offset in 0..3 {
        let encoded = BASE64_STANDARD.encode([&[0; 2][..offset], secret.as_bytes()].concat());
        let (start, end) = ((offset * 8).div_ceil(6), (offset + secret.len()) * 8 / 6);
        let own = encoded.get(start..end).unwrap_or_default();
        let for_addresses = [own.replace('+', "-").replace('/', "_"), own.replace('+', "%2B").replace('/', "%2F")];
        spellings.extend(for_addresses.into_iter().chain([own.to_owned()]));
    }
    spellings
}
