//! The user's choice of model, and one conversation with it.

use protocol::Failure;
use serde_json::{Map, Value};

use super::dialect::{Dialect, Message, Tool, Turn, Usage};
use super::endpoint::Endpoint;
use super::history::History;
use crate::environment::env_text;
use crate::log::tell_user;
use crate::util::Outcome;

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
    /// Fields to add to each request, such as '{"max_tokens": 30000}'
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
    history: History,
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
        let fields = named.into_iter().chain(self.request.clone().unwrap_or_default()).collect();
        let dialect = dialect.spoken_at(base.as_deref(), &fields);
        Ok(Conversation {
            dialect,
            endpoint: Endpoint::new(dialect, base.as_deref())?,
            fields,
            system,
            tools,
            history: History::default(),
            usage: Usage::default(),
            turns: 0,
        })
    }
}

impl Conversation {
    pub async fn say(&mut self, message: Message) -> Outcome<Turn> {
        self.history.push(message);
        if self.history.is_full() {
            tell_user("The conversation has grown long. The model takes notes, and goes on from them.");
            self.history.ask_for_notes();
            let mut request = self.request();
            request["tool_choice"] = self.dialect.no_tools();
            // Notes that were cut short are better than none.
            let notes = self.exchange(&request).await?.text;
            self.history.start_afresh(&notes);
        }
        match self.exchange(&self.request()).await {
            // A gateway to OpenAI passes on its refusal of chat completions, which names the way out.
            Err(refusal)
                if self.dialect == Dialect::Openai && self.turns == 0 && refusal.message.contains("v1/responses") =>
            {
                self.dialect = Dialect::Responses;
                self.endpoint.switch_to(self.dialect);
                self.exchange(&self.request()).await
            }
            outcome => outcome,
        }
    }

    fn request(&self) -> Value {
        self.dialect.request(&self.system, &self.tools, self.history.messages(), &self.fields)
    }

    async fn exchange(&mut self, request: &Value) -> Outcome<Turn> {
        let (turn, message, usage) = self.dialect.read(&self.endpoint.post(request).await?).ok_or_else(|| {
            Failure::unavailable("the model's answer is not in the expected format. Check --provider and --base-url.")
        })?;
        self.history.push_turn(message, usage);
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
