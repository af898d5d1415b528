//! The two wire formats: Anthropic's Messages API, and OpenAI's chat completions.

use serde::Serialize;
use serde_json::{Value, json};

use crate::environment::{ANTHROPIC_KEY_VARIABLE, OPENAI_KEY_VARIABLE};

/// Anthropic's API requires a limit on the length of a turn.
const MAX_OUTPUT_TOKENS: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Dialect {
    Anthropic,
    Openai,
}

pub struct Tool {
    pub name: String,
    pub about: String,
    pub schema: Value,
}

pub enum Message {
    User(String),
    /// As it came, since providers want their reasoning and signatures back untouched.
    Model(Value),
    Results(Vec<ToolResult>),
}

pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// An object, or JSON text that should hold one.
    pub arguments: Value,
}

pub struct ToolResult {
    pub id: String,
    pub text: String,
    /// A JPEG in base64.
    pub image: Option<String>,
    pub failed: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Usage {
    /// Cached ones included.
    pub input_tokens: u64,
    pub output_tokens: u64,
}

pub struct Turn {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Why the turn is not whole, if it isn't.
    pub cut_short: Option<String>,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn text_of_blocks(blocks: &[Value]) -> String {
    blocks.iter().filter(|block| block["type"] == "text").map(|block| text(&block["text"])).collect()
}

fn tokens(answer: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| answer["usage"][field].as_u64()).fold(0, u64::saturating_add)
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
        self.pick("/messages", "/chat/completions")
    }

    pub fn headers(self, key: Option<&str>) -> impl Iterator<Item = (&'static str, String)> {
        let key = key.map(|key| self.pick(("x-api-key", key.to_owned()), ("authorization", format!("Bearer {key}"))));
        key.into_iter().chain(self.pick(Some(("anthropic-version", "2023-06-01".to_owned())), None))
    }

    pub fn request(self, system: &str, tools: &[Tool], messages: &[Message]) -> Value {
        let mut request = match self {
            Self::Anthropic => {
                let mut messages: Vec<_> = messages.iter().map(anthropic_message).collect();
                // The next turn then reads all of this from the cache.
                let newest = messages.last_mut().and_then(|last| last["content"].as_array_mut()?.last_mut());
                if let Some(block) = newest.filter(|_| !tools.is_empty()) {
                    block["cache_control"] = json!({"type": "ephemeral"});
                }
                json!({"max_tokens": MAX_OUTPUT_TOKENS, "system": system, "messages": messages})
            }
            Self::Openai => {
                let system = json!({"role": "system", "content": system});
                let messages: Vec<_> = [system].into_iter().chain(messages.iter().flat_map(openai_messages)).collect();
                json!({"messages": messages})
            }
        };
        let describe = |Tool { name, about, schema }: &Tool| {
            self.pick(
                json!({"name": name, "description": about, "input_schema": schema}),
                json!({"type": "function", "function": {"name": name, "description": about, "parameters": schema}}),
            )
        };
        if !tools.is_empty() {
            request["tools"] = tools.iter().map(describe).collect();
        }
        request
    }

    /// `None` if the answer is not in this format.
    pub fn read(self, answer: &Value) -> Option<(Turn, Message, Usage)> {
        match self {
            Self::Anthropic => read_anthropic(answer),
            Self::Openai => read_openai(answer),
        }
    }
}

fn anthropic_message(message: &Message) -> Value {
    let block = |result: &ToolResult| {
        let image = result.image.iter().map(
            |jpeg| json!({"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": jpeg}}),
        );
        let content: Vec<_> = [json!({"type": "text", "text": result.text})].into_iter().chain(image).collect();
        // An error may hold only text, and a batch can fail after a screenshot.
        let is_error = result.failed && result.image.is_none();
        json!({"type": "tool_result", "tool_use_id": result.id, "content": content, "is_error": is_error})
    };
    match message {
        Message::User(text) => json!({"role": "user", "content": [{"type": "text", "text": text}]}),
        Message::Model(content) => json!({"role": "assistant", "content": content}),
        Message::Results(results) => json!({"role": "user", "content": results.iter().map(block).collect::<Vec<_>>()}),
    }
}

fn read_anthropic(answer: &Value) -> Option<(Turn, Message, Usage)> {
    let blocks = answer["content"].as_array()?;
    let calls = blocks.iter().filter(|block| block["type"] == "tool_use").map(|block| ToolCall {
        id: text(&block["id"]),
        name: text(&block["name"]),
        arguments: block["input"].clone(),
    });
    let cut_short = Some(text(&answer["stop_reason"]))
        .filter(|why| matches!(why.as_str(), "max_tokens" | "refusal" | "model_context_window_exceeded"));
    let usage = Usage {
        input_tokens: tokens(answer, &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]),
        output_tokens: tokens(answer, &["output_tokens"]),
    };
    Some((
        Turn { text: text_of_blocks(blocks), calls: calls.collect(), cut_short },
        Message::Model(json!(blocks)),
        usage,
    ))
}

fn openai_messages(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Model(message) => vec![message.clone()],
        Message::Results(results) => {
            let texts = results.iter().map(|it| json!({"role": "tool", "tool_call_id": it.id, "content": it.text}));
            // A tool's message can't hold a picture.
            let images = results.iter().filter_map(|result| result.image.as_ref()).map(|jpeg| {
                let url = format!("data:image/jpeg;base64,{jpeg}");
                json!({"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]})
            });
            texts.chain(images).collect()
        }
    }
}

fn read_openai(answer: &Value) -> Option<(Turn, Message, Usage)> {
    let choice = &answer["choices"][0];
    let message = Some(&choice["message"]).filter(|message| message.is_object())?;
    let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| ToolCall {
        id: text(&call["id"]),
        name: text(&call["function"]["name"]),
        arguments: call["function"]["arguments"].clone(),
    });
    let cut_short = Some(text(&choice["finish_reason"]))
        .filter(|why| matches!(why.as_str(), "length" | "content_filter"))
        .or_else(|| message["refusal"].as_str().filter(|why| !why.is_empty()).map(|_| "refusal".into()));
    let said = message["content"].as_array().map_or_else(|| text(&message["content"]), |parts| text_of_blocks(parts));
    let usage = Usage {
        input_tokens: tokens(answer, &["prompt_tokens"]),
        output_tokens: tokens(answer, &["completion_tokens"]),
    };
    Some((Turn { text: said, calls: calls.collect(), cut_short }, Message::Model(message.clone()), usage))
}
