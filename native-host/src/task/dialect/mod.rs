//! The three wire formats that carry a conversation.

mod anthropic;
mod chat;
mod parts;
mod responses;

use serde_json::{Map, Value, json};
use url::Url;

pub use self::parts::*;
use crate::environment::{ANTHROPIC_KEY_VARIABLE, OPENAI_KEY_VARIABLE};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Dialect {
    Anthropic,
    Openai,
    // The server and the model decide between this and chat completions.
    #[value(skip)]
    Responses,
}

impl Dialect {
    fn pick<T>(self, anthropic: T, openai: T) -> T {
        if self == Self::Anthropic { anthropic } else { openai }
    }

    pub fn key_variable(self) -> &'static str {
        self.pick(ANTHROPIC_KEY_VARIABLE, OPENAI_KEY_VARIABLE)
    }

    pub fn base_variable(self) -> &'static str {
        self.pick("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL")
    }

    pub fn default_base(self) -> &'static str {
        self.pick("https://api.anthropic.com", "https://api.openai.com")
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Anthropic => "/messages",
            Self::Openai => "/chat/completions",
            Self::Responses => "/responses",
        }
    }

    /// Which of OpenAI's two formats to begin with. A whole address says so itself.
    pub fn spoken_at(self, base: Option<&str>, fields: &Map<String, Value>) -> Self {
        let (Self::Openai, Ok(url)) = (self, Url::parse(base.unwrap_or(self.default_base()))) else { return self };
        let names = |dialect: Self| url.path().trim_end_matches('/').ends_with(dialect.path());
        let is_openai = format!(".{}", url.host_str().unwrap_or_default()).ends_with(".api.openai.com");
        let is_due = is_openai && !names(Self::Openai) && responses::suits(fields);
        if is_due || names(Self::Responses) { Self::Responses } else { self }
    }

    pub fn headers(self, key: Option<&str>) -> impl Iterator<Item = (&'static str, String)> {
        let key = key.map(|key| self.pick(("x-api-key", key.to_owned()), ("authorization", format!("Bearer {key}"))));
        key.into_iter().chain(self.pick(Some(("anthropic-version", "2023-06-01".to_owned())), None))
    }

    /// `fields` are the model's name and the user's own, which go over ours.
    pub fn request(self, system: &str, tools: &[Tool], messages: &[Message], fields: &Map<String, Value>) -> Value {
        let (mut request, describe): (_, fn(&Tool) -> Value) = match self {
            Self::Anthropic => (anthropic::request(system, tools, messages, fields), anthropic::describe),
            Self::Openai => (chat::request(system, messages), chat::describe),
            Self::Responses => (responses::request(system, messages), responses::describe),
        };
        if !tools.is_empty() {
            request["tools"] = tools.iter().map(describe).collect();
        }
        for (name, value) in fields.clone() {
            match self {
                Self::Responses => responses::set_field(&mut request, &name, value),
                _ => request[name] = value,
            }
        }
        request
    }

    /// The `tool_choice` for a turn of words alone. The tools stay listed, since thinking is bound to them too.
    pub fn no_tools(self) -> Value {
        self.pick(json!({"type": "none"}), json!("none"))
    }

    /// `None` if the answer is not in this format.
    pub fn read(self, answer: &Value) -> Option<(Turn, Message, Usage)> {
        match self {
            Self::Anthropic => anthropic::read(answer),
            Self::Openai => chat::read(answer),
            Self::Responses => responses::read(answer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn openai_itself_gets_the_responses_api_and_other_servers_chat_completions() {
        let spoken = |base, fields: Value| Dialect::Openai.spoken_at(base, fields.as_object().unwrap());
        let current = || json!({"model": "gpt-5.6", "reasoning_effort": "low"});
        for base in [None, Some("https://eu.api.openai.com/v1"), Some("http://a.test/v1/responses/")] {
            assert_eq!(spoken(base, current()), Dialect::Responses, "{base:?}");
        }
        for base in ["http://localhost:8080", "https://api.openai.com/v1/chat/completions", "nonsense"] {
            assert_eq!(spoken(Some(base), current()), Dialect::Openai, "{base}");
        }
        assert_eq!(spoken(None, json!({"model": "gpt-4.1"})), Dialect::Openai);
        assert_eq!(spoken(None, json!({"model": "gpt-5", "seed": 1})), Dialect::Openai);
    }
}
