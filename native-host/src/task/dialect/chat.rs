//! OpenAI's chat completions, which most other servers speak too.

use serde_json::{Value, json};

use super::parts::{Message, Tool, ToolCall, Turn, Usage, text, text_of_blocks, tokens};

pub fn request(system: &str, messages: &[Message]) -> Value {
    let system = json!({"role": "system", "content": system});
    let messages: Vec<_> = [system].into_iter().chain(messages.iter().flat_map(messages_of)).collect();
    json!({"messages": messages})
}

pub fn describe(Tool { name, about, schema }: &Tool) -> Value {
    json!({"type": "function", "function": {"name": name, "description": about, "parameters": schema}})
}

fn messages_of(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Model(message) => vec![message.clone()],
        Message::Notes(text) => vec![json!({"role": "assistant", "content": text})],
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

pub fn read(answer: &Value) -> Option<(Turn, Message, Usage)> {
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
