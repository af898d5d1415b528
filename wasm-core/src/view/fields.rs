//! A request's query and body as names and values, for the owner to read.

use protocol::shorten;
use url::{Url, form_urlencoded};

use super::credentials::{MASK, Secrecy, mask_text};
use super::json::Json;
use super::text::defuse;

/// Of names and values together.
const MOST_SHOWN_BYTES: usize = 12_000;
const MOST_SHOWN: usize = 300;
const MAX_NAME_CHARS: usize = 80;
const MAX_VALUE_CHARS: usize = 400;

pub struct Body {
    pub content_type: String,
    pub text: String,
    /// Chrome doesn't show the part that a file or a stream makes up.
    pub is_whole: bool,
}

pub struct Field {
    /// Empty for a body that is just text.
    pub name: String,
    /// A file's is its name and then its content.
    pub value: String,
    file: Option<String>,
}

impl Field {
    fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), file: None }
    }

    /// Many servers make a new one for each copy of a form.
    pub fn is_csrf_token(&self) -> bool {
        let name = self.name.to_lowercase();
        ["csrf", "xsrf", "authenticity_token", "requestverificationtoken"].iter().any(|part| name.contains(part))
    }
}

/// With nothing masked or cut.
pub fn of_request(url: &Url, body: &Body) -> Vec<Field> {
    let of_form =
        |text: &str| form_urlencoded::parse(text.as_bytes()).map(|(name, value)| Field::new(name, value)).collect();
    let mut fields: Vec<_> = of_form(url.query().unwrap_or_default());
    let boundary = body.content_type.split_once("boundary=").map(|(_, rest)| rest.trim_matches('"'));
    if let Some(leaves) = Json::leaves_of(&body.text) {
        fields.extend(leaves.into_iter().map(|(name, value)| Field::new(name, value)));
    } else if let Some(parts) = boundary.and_then(|boundary| parts_of(&body.text, boundary)) {
        fields.extend(parts);
    } else if body.content_type.starts_with("application/x-www-form-urlencoded") {
        fields.extend(of_form(&body.text));
    } else if !body.text.is_empty() {
        fields.push(Field::new("", &body.text));
    }
    fields
}

fn parts_of(text: &str, boundary: &str) -> Option<Vec<Field>> {
    let field = |part: &str| {
        let (head, content) = part.split_once("\r\n\r\n")?;
        let attribute = |name: &str| Some(head.split_once(&format!("; {name}=\""))?.1.split('"').next()?.to_owned());
        let (name, file) = (attribute("name")?, attribute("filename"));
        Some(Field { name, value: file.clone().unwrap_or_default() + content.strip_suffix("\r\n")?, file })
    };
    let parts = text.strip_suffix(&format!("--{boundary}--\r\n"))?.strip_prefix(&format!("--{boundary}"))?;
    parts.split(&format!("--{boundary}")).map(field).collect()
}

/// Also says whether anything is left out.
pub fn for_owner(fields: &[Field], redact: &dyn Fn(&str) -> String) -> (Vec<(String, String)>, bool) {
    let mut has_more = false;
    let shown = fields.iter().take(MOST_SHOWN).map(|field| {
        let own_name = field.name.rsplit('.').next().unwrap_or_default();
        let value = match &field.file {
            Some(file) => redact(file),
            None if Secrecy::of_name(own_name).hides(&field.value) => MASK.to_owned(),
            None => mask_text(&redact(&field.value)),
        };
        has_more |= value.chars().count() > MAX_VALUE_CHARS || field.file.as_ref().is_some_and(|name| !name.is_empty());
        (defuse(&shorten(&redact(&field.name), MAX_NAME_CHARS)), defuse(&shorten(&value, MAX_VALUE_CHARS)))
    });
    let mut bytes = 0;
    let fits = |(name, value): &(String, String)| {
        bytes += name.len() + value.len();
        bytes <= MOST_SHOWN_BYTES
    };
    let shown: Vec<_> = shown.take_while(fits).collect();
    let has_more = has_more || shown.len() < fields.len();
    (shown, has_more)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(address: &str, content_type: &str, text: &str) -> (String, bool) {
        let body = Body { content_type: content_type.into(), text: text.into(), is_whole: true };
        let fields = of_request(&address.parse().unwrap(), &body);
        let (fields, has_more) = for_owner(&fields, &|text| text.replace("hunter22", "***"));
        (fields.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "), has_more)
    }

    #[test]
    fn each_kind_of_body_has_fields_with_its_secrets_masked() {
        let parts = "--x\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nAnn\r\n--x\r\n\
                     Content-Disposition: form-data; name=\"cv\"; filename=\"cv.pdf\"\r\n\r\n%PDF\r\n--x--\r\n";
        let json =
            r#"{"sum":9007199254740993.10,"lines":[{"sku":"A"}],"card":{"cvc":123},"note":"hunter22","tags":[]}"#;
        for (content_type, text, expected, has_more) in [
            ("application/x-www-form-urlencoded", "to=Ann+B%C3%A9&password=x", "v=2 to=Ann Bé password=***", false),
            ("text/plain", json, "v=2 sum=9007199254740993.10 lines[0].sku=A card.cvc=*** note=*** tags=[]", false),
            ("multipart/form-data; boundary=x", parts, "v=2 to=Ann cv=cv.pdf", true),
            ("text/xml", "<token>abc</token>", "v=2 =<token>***</token>", false),
            ("", "", "v=2", false),
        ] {
            assert_eq!(shown("https://a.test/?v=2", content_type, text), (expected.into(), has_more));
        }
    }

    #[test]
    fn what_is_left_out_is_said() {
        assert!(shown("https://a.test/", "application/x-www-form-urlencoded", &"a=1&".repeat(301)).1);
        assert!(shown("https://a.test/", "", &"a".repeat(401)).1);
    }
}
