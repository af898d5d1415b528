//! Where a model is served, and how a request to it is sent and retried. The key stays in this module.

use std::time::Duration;

use protocol::{Failure, MAX_MESSAGE_BYTES, shorten};
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderValue};
use url::Url;

use super::dialect::Dialect;
use crate::environment::env_text;
use crate::log::tell_user;
use crate::util::Outcome;

const MAX_RETRIES: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A server that asks for a longer pause has a daily or monthly limit in mind.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const CONNECT_PATIENCE: Duration = Duration::from_secs(15);
const REPLY_PATIENCE: Duration = Duration::from_secs(600);
/// These come with HTTP 429 too, but mean that the money has run out.
const SPENT: [&str; 4] = ["insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit_exceeded"];

#[derive(Clone)]
pub struct Endpoint {
    agent: ureq::Agent,
    dialect: Dialect,
    url: Url,
    key: Option<String>,
}

struct Setback {
    why: String,
    /// Set if another try may work: the least pause before it.
    retry_after: Option<Duration>,
}

fn tls() -> ureq::tls::TlsConfig {
    let config = ureq::tls::TlsConfig::builder().root_certs(ureq::tls::RootCerts::PlatformVerifier);
    #[cfg(any(windows, target_os = "macos"))]
    let config = config.provider(ureq::tls::TlsProvider::NativeTls);
    config.build()
}

/// Takes a base address with or without `/v1`, or the whole address, as people paste them.
fn address_of(base: &str, dialect: Dialect) -> Outcome<Url> {
    let url = Url::parse(base.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url =
        url.ok_or_else(|| Failure::bad_request("the model's base URL must start with http:// or https://."))?;
    let root = url.path().trim_end_matches('/').trim_end_matches(dialect.path()).to_owned();
    let lacks_version = root.is_empty() || (dialect == Dialect::Anthropic && !root.ends_with("/v1"));
    url.set_path(&format!("{root}{}{}", if lacks_version { "/v1" } else { "" }, dialect.path()));
    Ok(url)
}

fn requested_pause(headers: &HeaderMap) -> Duration {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name| header(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
        Some(date.timestamp().duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")).or_else(until_date);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default()
}

impl Endpoint {
    pub fn new(dialect: Dialect, base: Option<&str>) -> Outcome<Self> {
        let variable = dialect.key_variable();
        let key = env_text(variable).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.is_none() && base.is_none() {
            return Err(Failure::bad_request(format!("set {variable}, or give --base-url for a server of your own.")));
        }
        if key.as_ref().is_some_and(|key| HeaderValue::from_str(key).is_err()) {
            return Err(Failure::bad_request(format!("{variable} holds a line break or control character.")));
        }
        let url = address_of(base.unwrap_or(dialect.default_base()), dialect)?;
        let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the key along.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .timeout_connect(Some(CONNECT_PATIENCE))
            .timeout_global(Some(REPLY_PATIENCE))
            .user_agent(format!("tabwarden/{}", protocol::VERSION))
            .tls_config(tls());
        Ok(Self { agent: config.build().into(), dialect, url, key })
    }

    /// The same server's address for another format.
    pub fn switch_to(&mut self, dialect: Dialect) {
        let path = format!("{}{}", self.url.path().trim_end_matches(self.dialect.path()), dialect.path());
        self.url.set_path(&path);
        self.dialect = dialect;
    }

    pub async fn post(&self, body: &Value) -> Outcome<Value> {
        let mut retries = 0;
        loop {
            let (endpoint, body) = (self.clone(), body.to_string());
            let sent = tokio::task::spawn_blocking(move || endpoint.post_once(&body)).await;
            let Setback { why, retry_after } = match sent.map_err(|error| Failure::unavailable(error.to_string()))? {
                Ok(answer) => return Ok(answer),
                Err(setback) => setback,
            };
            // Some servers quote the key that they refuse.
            let why = self.key.iter().fold(why, |why, key| why.replace(key, "***"));
            let why = shorten(&why, 500).replace(char::is_control, " ");
            let why = format!("the model at {} {why}", self.url.origin().ascii_serialization());
            let Some(least) = retry_after.filter(|least| retries < MAX_RETRIES && *least <= LONGEST_PAUSE) else {
                let advice = match retry_after {
                    Some(_) => "Try again later".to_owned(),
                    None => {
                        format!("Check --model, --base-url, --request, {} and the account", self.dialect.key_variable())
                    }
                };
                return Err(Failure::unavailable(format!("{why}. {advice}.")));
            };
            let jitter = 0.75 + f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 1020.0;
            let pause = least.max((FIRST_BACKOFF * 2_u32.pow(retries)).mul_f64(jitter));
            tell_user(format_args!("{why}; trying again in {:.1} s", pause.as_secs_f64()));
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    fn post_once(&self, body: &str) -> Result<Value, Setback> {
        let unreachable = |error: ureq::Error| {
            let is_lasting =
                error.to_string().contains("certificate") || matches!(error, ureq::Error::BodyExceedsLimit(_));
            Setback {
                why: format!("could not be reached ({error})"),
                retry_after: if is_lasting { None } else { Some(Duration::ZERO) },
            }
        };
        let mut request = self.agent.post(self.url.as_str()).content_type("application/json");
        for (name, value) in self.dialect.headers(self.key.as_deref()) {
            request = request.header(name, value);
        }
        let mut response = request.send(body).map_err(unreachable)?;
        let reader = response.body_mut().with_config().limit(MAX_MESSAGE_BYTES as u64);
        let text = String::from_utf8_lossy(&reader.read_to_vec().map_err(unreachable)?).into_owned();
        let (status, answer) = (response.status().as_u16(), serde_json::from_str::<Value>(&text).unwrap_or_default());
        if response.status().is_success() && answer.is_object() && answer["error"].is_null() {
            return Ok(answer);
        }
        let may_pass = match response.headers().get("x-should-retry") {
            _ if SPENT.iter().any(|code| text.contains(code)) => false,
            Some(verdict) => verdict == "true",
            None => matches!(status, 408 | 409 | 429 | 500..),
        };
        let said = answer["error"]["message"].as_str().unwrap_or(&text).trim().trim_end_matches('.');
        Err(Setback {
            why: format!("answered HTTP {status}: {said}"),
            retry_after: if may_pass { Some(requested_pause(response.headers())) } else { None },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_url_works_however_much_of_it_is_given() {
        let check = |dialect, base, expected: &str| assert_eq!(address_of(base, dialect).unwrap().as_str(), expected);
        for base in ["http://a.test", "http://a.test/v1/", " http://a.test/v1/chat/completions"] {
            check(Dialect::Openai, base, "http://a.test/v1/chat/completions");
        }
        check(Dialect::Openai, "https://a.test/beta/openai?v=1", "https://a.test/beta/openai/chat/completions?v=1");
        for base in ["https://a.test/claude", "https://a.test/claude/v1", "https://a.test/claude/v1/messages"] {
            check(Dialect::Anthropic, base, "https://a.test/claude/v1/messages");
        }
        assert!(address_of("localhost:8080", Dialect::Openai).is_err());
    }
}
