//! Anthropic's Messages API.

use serde_json::{Map, Value, json};

use super::parts::{Message, Tool, ToolCall, ToolResult, Turn, Usage, text, text_of_blocks, tokens};

/// The API requires a limit on the length of a turn. Claude 3 and other makers' servers may refuse a higher one.
const PLAIN_TURN_TOKENS: u64 = 8192;
/// Thinking counts too. Much more would not come within the ten minutes that an unstreamed answer has.
const THINKING_TURN_TOKENS: u64 = 20_000;

fn max_tokens(fields: &Map<String, Value>) -> u64 {
    let model = fields.get("model").map(text).unwrap_or_default();
    let thinks = model.contains("claude") && !model.contains("claude-3");
    let budget = fields.get("thinking").and_then(|thinking| thinking["budget_tokens"].as_u64()).unwrap_or(0);
    budget.saturating_add(PLAIN_TURN_TOKENS).max(if thinks { THINKING_TURN_TOKENS } else { 0 })
}

pub fn request(system: &str, tools: &[Tool], messages: &[Message], fields: &Map<String, Value>) -> Value {
    let mut turns = Vec::<(&str, Vec<Value>)>::new();
    for (role, blocks) in messages.iter().map(blocks_of) {
        match turns.last_mut() {
            Some((last_role, earlier)) if *last_role == role => earlier.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }
    // The next turn then reads all of this from the cache.
    if let Some(newest) = turns.last_mut().and_then(|(_, blocks)| blocks.last_mut()).filter(|_| !tools.is_empty()) {
        newest["cache_control"] = json!({"type": "ephemeral"});
    }
    let messages: Vec<_> = turns.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect();
    json!({"max_tokens": max_tokens(fields), "system": system, "messages": messages})
}

pub fn describe(Tool { name, about, schema }: &Tool) -> Value {
    json!({"name": name, "description": about, "input_schema": schema})
}

fn blocks_of(message: &Message) -> (&'static str, Vec<Value>) {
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
        Message::User(text) => ("user", vec![json!({"type": "text", "text": text})]),
        Message::Model(content) => ("assistant", content.as_array().cloned().unwrap_or_default()),
        Message::Notes(text) => ("assistant", vec![json!({"type": "text", "text": text})]),
        Message::Results(results) => ("user", results.iter().map(block).collect()),
    }
}

pub fn read(answer: &Value) -> Option<(Turn, Message, Usage)> {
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
