//! OpenAI's Responses API, the only one in which its newer models both reason and call tools.

use serde_json::{Map, Value, json};

use super::parts::{Message, Tool, ToolCall, ToolResult, Turn, Usage, text, tokens};

/// Fields of chat completions that have no counterpart here.
const CHAT_ONLY: [&str; 9] = [
    "frequency_penalty",
    "logit_bias",
    "logprobs",
    "n",
    "prediction",
    "presence_penalty",
    "response_format",
    "seed",
    "stop",
];

/// Whether a request to OpenAI itself belongs here. Models that don't reason gain nothing, and may refuse `include`.
pub fn suits(fields: &Map<String, Value>) -> bool {
    let model = fields.get("model").map(text).unwrap_or_default();
    !["gpt-3", "gpt-4", "chat"].iter().any(|plain| model.contains(plain))
        && !CHAT_ONLY.iter().any(|name| fields.contains_key(*name))
}

pub fn request(system: &str, messages: &[Message]) -> Value {
    let input: Vec<_> = messages.iter().flat_map(items_of).collect();
    // Pages are not left with the provider, so the reasoning has to travel with each request.
    json!({"instructions": system, "input": input, "store": false, "include": ["reasoning.encrypted_content"]})
}

/// Takes the names of chat completions too, since the user need not know which of the two is spoken.
pub fn set_field(request: &mut Value, name: &str, value: Value) {
    let (outer, inner) = match name {
        "max_tokens" | "max_completion_tokens" => ("max_output_tokens", None),
        "reasoning_effort" => ("reasoning", Some("effort")),
        "verbosity" => ("text", Some("verbosity")),
        _ => (name, None),
    };
    match (&mut request[outer], inner.map_or_else(|| value.clone(), |inner| json!({inner: value}))) {
        (Value::Object(earlier), Value::Object(more)) => earlier.extend(more),
        (field, value) => *field = value,
    }
}

pub fn describe(Tool { name, about, schema }: &Tool) -> Value {
    // Strict, which is the default, would make every argument a required one.
    json!({"type": "function", "name": name, "description": about, "parameters": schema, "strict": false})
}

fn items_of(message: &Message) -> Vec<Value> {
    let item = |result: &ToolResult| {
        let output = match &result.image {
            None => json!(result.text),
            Some(jpeg) => json!([
                {"type": "input_text", "text": result.text},
                {"type": "input_image", "image_url": format!("data:image/jpeg;base64,{jpeg}")},
            ]),
        };
        json!({"type": "function_call_output", "call_id": result.id, "output": output})
    };
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Model(items) => items.as_array().cloned().unwrap_or_default(),
        Message::Notes(text) => vec![json!({"role": "assistant", "content": text})],
        Message::Results(results) => results.iter().map(item).collect(),
    }
}

pub fn read(answer: &Value) -> Option<(Turn, Message, Usage)> {
    let items = answer["output"].as_array()?;
    let of_type = |kind: &'static str| items.iter().filter(move |item| item["type"] == kind);
    let calls = of_type("function_call").map(|call| ToolCall {
        id: text(&call["call_id"]),
        name: text(&call["name"]),
        arguments: call["arguments"].clone(),
    });
    let parts = || of_type("message").filter_map(|message| message["content"].as_array()).flatten();
    let said: Vec<_> = parts().filter_map(|part| part["text"].as_str()).collect();
    let cut_short = (answer["status"].as_str().filter(|status| *status != "completed"))
        .map(|status| answer["incomplete_details"]["reason"].as_str().unwrap_or(status))
        .or_else(|| parts().any(|part| part["type"] == "refusal").then_some("refusal"))
        .map(|why| protocol::shorten(why, 40));
    let usage =
        Usage { input_tokens: tokens(answer, &["input_tokens"]), output_tokens: tokens(answer, &["output_tokens"]) };
    Some((Turn { text: said.join("\n"), calls: calls.collect(), cut_short }, Message::Model(json!(items)), usage))
}
