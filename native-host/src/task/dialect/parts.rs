//! A conversation's parts, in no provider's format.

use serde::Serialize;
use serde_json::Value;

pub struct Tool {
    pub name: String,
    pub about: String,
    pub schema: Value,
}

pub enum Message {
    User(String),
    /// As it came, since providers want their reasoning and signatures back untouched.
    Model(Value),
    /// What the model wrote down of turns that are no longer sent.
    Notes(String),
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

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(super) fn text_of_blocks(blocks: &[Value]) -> String {
    blocks.iter().filter(|block| block["type"] == "text").map(|block| text(&block["text"])).collect()
}

pub(super) fn tokens(answer: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| answer["usage"][field].as_u64()).fold(0, u64::saturating_add)
}
