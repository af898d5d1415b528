//! A page's tools and their results, as text.

use serde_json::Value;

pub fn describe(name: &str, description: &str, schema: Option<&Value>) -> String {
    let input = schema.map(|schema| format!("\nInput: {schema}")).unwrap_or_default();
    format!("## {name}\n{description}{input}")
}

/// The texts of a result in MCP's shape, or else its JSON.
pub fn result_text(output: &Value) -> String {
    let texts = output["content"].as_array().and_then(|parts| parts.iter().map(|part| part["text"].as_str()).collect());
    match (output, texts) {
        (Value::Null, _) => String::new(),
        (Value::String(text), _) => text.clone(),
        (_, Some::<Vec<_>>(texts)) if output.get("structuredContent").is_none() => texts.join("\n"),
        _ => output.to_string(),
    }
}
