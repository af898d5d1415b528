//! Puts the stacks in a tab's console through the source maps of its scripts.

use base64::prelude::*;
use protocol::hub_request::{MapPositions, SourcePosition};
use url::Url;

use super::Page;
use super::element::Frame;
use crate::chrome::cdp::console::{BeginListingScripts, EndListingScripts};
use crate::chrome::reader::FetchText;
use crate::rules::gates;
use crate::rules::redaction::Unredacted;
use crate::tab::console::{Content, Entry, Script, StackOrigin};
use crate::view::address::without_credentials;
use crate::view::console::{self, Place};

const MAPPING_MS: u64 = 5000;
const MOST_MAPS: usize = 10;
const MAX_MAP_BYTES: usize = 12 << 20;

struct Stack {
    serial: u64,
    text: String,
    origin: StackOrigin,
}

/// A place in one version of a script, and what it stands for.
struct Mapping {
    script_id: String,
    from: Place,
    to: (Place, Option<String>),
}

impl Stack {
    fn of(entry: &Entry) -> Option<Self> {
        let Content::Message(message) = &entry.content else { return None };
        Some(Self { serial: entry.serial, text: message.text.clone(), origin: message.unmapped.clone()? })
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        self.text.lines().filter_map(console::place_in).map(|(place, _)| place)
    }

    /// After a hot reload, several versions may have one address. A guess would name the wrong line.
    fn script_at<'a>(&self, url: &str, scripts: &'a [Script]) -> Option<&'a Script> {
        let versions: Vec<_> = scripts.iter().filter(|script| script.url == url).collect();
        let own = versions.iter().find(|script| self.origin.script_ids.contains(&script.id));
        own.or(versions.first().filter(|first| versions.iter().all(|other| other.map_url == first.map_url))).copied()
    }
}

impl Page {
    /// Only the present document's scripts can still be had. A stack that can't be mapped stays as it is.
    pub async fn map_stacks(&self) {
        let is_readable = |entry: &&Entry| self.may_know_of(&entry.source);
        let mut stacks: Vec<_> = self.tab.console().entries(true).filter(is_readable).filter_map(Stack::of).collect();
        stacks.sort_by_key(|stack| (stack.origin.session.clone(), std::cmp::Reverse(stack.serial)));
        let until_ms = self.run.time_limit(MAPPING_MS);
        for stacks in stacks.chunk_by(|one, other| one.origin.session == other.origin.session) {
            if self.tab.obstacle().is_none() {
                self.clock().before(until_ms, self.map_in_session(stacks)).await;
            }
        }
    }

    async fn map_in_session(&self, stacks: &[Stack]) {
        let session = stacks.first().and_then(|stack| stack.origin.session.as_deref());
        let scripts =
            self.list_scripts(session, stacks.iter().flat_map(Stack::places).map(|it| it.url).collect()).await;
        let mut wanted: Vec<(&Script, Vec<Place>)> = Vec::new();
        for (stack, place) in stacks.iter().flat_map(|stack| stack.places().map(move |place| (stack, place))) {
            let Some(script) = stack.script_at(&place.url, &scripts) else { continue };
            match wanted.iter_mut().find(|(known, _)| known.id == script.id) {
                Some((_, places)) => places.push(place),
                None => wanted.push((script, vec![place])),
            }
        }
        let mut mappings = Vec::new();
        for (script, places) in wanted.into_iter().take(MOST_MAPS) {
            mappings.extend(self.look_up(script, places).await.unwrap_or_default());
        }
        for stack in stacks {
            let source_of = |place: &Place| {
                let script = stack.script_at(&place.url, &scripts)?;
                Some(mappings.iter().find(|it| it.script_id == script.id && it.from == *place)?.to.clone())
            };
            self.tab.console_mut().set_mapped(stack.serial, console::with_sources(&stack.text, source_of));
        }
    }

    /// Chrome's debugger is off again at once, so that no `debugger` statement can stop the page.
    async fn list_scripts(&self, session: Option<&str>, urls: Vec<String>) -> Vec<Script> {
        self.tab.console_mut().begin_listing(urls);
        let listed = self.tab.send_to(session, BeginListingScripts {});
        self.tab.fire_to(session, EndListingScripts {});
        // If it fails, the list is empty.
        let _ = listed.await;
        self.tab.console_mut().end_listing()
    }

    async fn look_up(&self, script: &Script, places: Vec<Place>) -> Option<Vec<Mapping>> {
        let script_url = Url::parse(&script.url).ok();
        let (map, base) = match script.map_url.real().strip_prefix("data:") {
            Some(inline) => (BASE64_STANDARD.decode(inline.split_once("base64,")?.1).ok()?, script_url),
            None => {
                let url = script_url?.join(script.map_url.real()).ok()?;
                (self.load_map(&url).await?, Some(url))
            }
        };
        let map = String::from_utf8(map).ok().filter(|map| map.len() <= MAX_MAP_BYTES)?;
        let positions = places.iter().map(|place| (place.line, place.column)).collect();
        let found = self.run.ask_hub(MapPositions { map, positions }).await.ok()?;
        let mapping = |(from, found): (Place, Option<SourcePosition>)| {
            let SourcePosition { source, line, column, code } = found?;
            let url = base.as_ref().and_then(|base| base.join(&source).ok()).map_or(source, String::from);
            let redact = |text: String| self.tab.redact(&Unredacted::new(text));
            let url = if url.starts_with("http") { without_credentials(&redact(url)) } else { redact(url) };
            Some(Mapping { script_id: script.id.clone(), from, to: (Place { url, line, column }, code.map(redact)) })
        };
        Some(places.into_iter().zip(found).filter_map(mapping).collect())
    }

    /// The page chooses the address, so it must be one that the agent could open without asking.
    async fn load_map(&self, url: &Url) -> Option<Vec<u8>> {
        let url = Unredacted::new(url.as_str());
        self.run.judge(&url, gates::Place::Tab).ok()?;
        let text = self.try_read(&Frame::Main, FetchText { url, max_bytes: MAX_MAP_BYTES }).await.ok()??;
        Some(text.real().into())
    }
}
