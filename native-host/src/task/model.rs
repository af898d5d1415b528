//! The user's choice of model, and one conversation with it.

use protocol::{Failure, shorten};
use serde_json::{Map, Value};

use super::dialect::{Dialect, Message, Tool, Turn, Usage};
use super::endpoint::Endpoint;
use crate::environment::env_text;
use crate::util::Outcome;

/// Past this much text in tool results, the older ones shrink. That spoils the provider's cache, so it is rare.
const MAX_RESULT_BYTES: usize = 300_000;
/// What a picture counts for towards that.
const IMAGE_BYTES: usize = 15_000;
const WHOLE_MESSAGES: usize = 5;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct Choice {
    /// As its provider names it [default: TABWARDEN_MODEL]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The wire format [default: the one whose key or base URL is set]
    #[arg(long, value_enum, ignore_case = true)]
    provider: Option<Dialect>,
    /// Where it is served [default: ANTHROPIC_BASE_URL or OPENAI_BASE_URL, or the provider's own]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Fields to add to each request, such as '{"temperature": 0}'
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Map<String, Value>>(text))]
    request: Option<Map<String, Value>>,
}

pub struct Conversation {
    dialect: Dialect,
    endpoint: Endpoint,
    /// The model's name, and the user's own fields.
    fields: Map<String, Value>,
    system: String,
    tools: Vec<Tool>,
    messages: Vec<Message>,
    pub usage: Usage,
    pub turns: u32,
}

impl Choice {
    fn dialect(&self, model: Option<&str>) -> Dialect {
        let is_set =
            |dialect: Dialect| env_text(dialect.key_variable()).or(env_text(dialect.base_variable())).is_some();
        // A key that happens to be set must not choose the format for a server given by hand.
        let only_one = self.base_url.is_none() && is_set(Dialect::Anthropic) != is_set(Dialect::Openai);
        let anthropic = match only_one {
            true => is_set(Dialect::Anthropic),
            false => model.is_some_and(|model| model.starts_with("claude")),
        };
        self.provider.unwrap_or(if anthropic { Dialect::Anthropic } else { Dialect::Openai })
    }

    pub fn converse(&self, system: String, tools: Vec<Tool>) -> Outcome<Conversation> {
        let model = self.model.clone().or_else(|| env_text("TABWARDEN_MODEL"));
        let dialect = self.dialect(model.as_deref());
        let base = self.base_url.clone().or_else(|| env_text(dialect.base_variable()));
        if model.is_none() && base.is_none() {
            return Err(Failure::bad_request(
                "no model is chosen. Give --model with ANTHROPIC_API_KEY or OPENAI_API_KEY set, or --base-url for a \
                 server of your own.",
            ));
        }
        let named = model.map(|model| ("model".to_owned(), model.into()));
        Ok(Conversation {
            dialect,
            endpoint: Endpoint::new(dialect, base.as_deref())?,
            fields: named.into_iter().chain(self.request.clone().unwrap_or_default()).collect(),
            system,
            tools,
            messages: Vec::new(),
            usage: Usage::default(),
            turns: 0,
        })
    }
}

impl Conversation {
    pub async fn say(&mut self, message: Message) -> Outcome<Turn> {
        self.messages.push(message);
        shrink_old_results(&mut self.messages);
        let mut request = self.dialect.request(&self.system, &self.tools, &self.messages);
        self.fields.iter().for_each(|(name, value)| request[name] = value.clone());
        let (turn, message, usage) = self.dialect.read(&self.endpoint.post(&request).await?).ok_or_else(|| {
            Failure::unavailable("the model's answer is not in the expected format. Check --provider and --base-url.")
        })?;
        self.messages.push(message);
        self.turns += 1;
        self.usage.input_tokens = self.usage.input_tokens.saturating_add(usage.input_tokens);
        self.usage.output_tokens = self.usage.output_tokens.saturating_add(usage.output_tokens);
        Ok(turn)
    }
}

impl Turn {
    /// A turn that is not whole is neither obeyed nor taken for an answer.
    pub fn check(&self) -> Outcome<()> {
        match &self.cut_short {
            Some(why) => Err(Failure::unavailable(format!(
                "the model's turn ended early ({why}). Reword the request, or raise its limit with --request."
            ))),
            None if self.calls.is_empty() && self.text.trim().is_empty() => {
                Err(Failure::unavailable("the model said nothing. Try again, or choose another model."))
            }
            None => Ok(()),
        }
    }
}

fn shrink_old_results(messages: &mut [Message]) {
    let older = messages.len().saturating_sub(WHOLE_MESSAGES);
    let mut results: Vec<_> = (messages[..older].iter_mut())
        .flat_map(|message| if let Message::Results(results) = message { results.as_mut_slice() } else { &mut [] })
        .collect();
    let bytes: usize = results.iter().map(|result| result.text.len() + result.image.iter().len() * IMAGE_BYTES).sum();
    for result in results.iter_mut().filter(|_| bytes > MAX_RESULT_BYTES) {
        result.text =
            shorten(result.text.lines().next().unwrap_or_default(), 300) + "\n(the rest is dropped for length)";
        result.image = None;
    }
}

#[cfg(test)]
mod tests {
    use super::super::dialect::ToolResult;
    use super::*;

    #[test]
    fn a_long_conversation_keeps_its_newest_results_whole() {
        let lengths_after = |count| {
            let result = || ToolResult { id: "1".into(), text: "ok\n".repeat(5000), image: None, failed: false };
            let mut messages: Vec<_> = (0..count).map(|_| Message::Results(vec![result()])).collect();
            shrink_old_results(&mut messages);
            let is_whole = |message: &&Message| matches!(message, Message::Results(all) if all[0].text.len() == 15_000);
            (messages.iter().filter(is_whole).count(), messages.last().filter(is_whole).is_some())
        };
        assert_eq!([lengths_after(20), lengths_after(40)], [(20, true), (WHOLE_MESSAGES, true)]);
    }
}
