//! Puts the frames' snapshots together, and shows an agent the page or what changed in it.

use std::rc::Rc;

use protocol::Reply;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use super::locate::Element;
use super::reader::{Frame, MAX_FRAMES, Miss};
use crate::Outcome;
use crate::rules::gates::Lack;
use crate::rules::ownership::TabEvent;
use crate::view::parts::{PART_CHARS, Parts};
use crate::view::{Line, View, Zone, diff, fence};

/// The key under which the parts of a plain snapshot are stored.
pub const WHOLE_PAGE: &str = "snapshot";

#[derive(Deserialize)]
struct Snapshot {
    url: String,
    title: String,
    document: String,
    #[serde(rename = "type")]
    content_type: String,
    lines: Vec<Vec<Value>>,
    cut: Option<String>,
}

impl Page {
    /// Reads the page, or what is in one element. `shown`: the agent will see all of it.
    pub async fn view(&self, within: Option<&Element>, shown: bool) -> Outcome<View> {
        let snapshot: Snapshot = match within {
            Some(element) => self.ask(element, "snapshot", json!({"within": element.number(), "shown": shown})).await?,
            None => self.ask_main("snapshot", json!({"shown": shown})).await?,
        };
        let frame = within.map(|element| element.frame.clone()).unwrap_or_default();
        if frame.inner.is_none() && !snapshot.url.starts_with("chrome-error:") {
            self.warden.learn_address(&self.tab, &snapshot.url, Some(&snapshot.title));
        }
        let (title, url, document) = (snapshot.title.clone(), snapshot.url.clone(), snapshot.document.clone());
        let mut view = View { title, url, document, ..View::default() };
        let mut frames_left = MAX_FRAMES;
        self.add_frame(&mut view, &frame, snapshot, shown, &mut frames_left).await;
        self.run.check()?;
        Ok(view)
    }

    async fn add_frame(
        &self,
        view: &mut View,
        frame: &Frame,
        snapshot: Snapshot,
        shown: bool,
        frames_left: &mut usize,
    ) {
        view.notes.extend(snapshot.cut.map(|cut| format!("Cut: {cut}. Use `within` to read a part of it.")));
        if snapshot.content_type == "application/pdf" {
            view.notes
                .push("This is a PDF, whose text Chrome doesn't give to agents. A `screenshot` may show it.".into());
            return;
        }
        for line in snapshot.lines {
            for holder in view.add_line(line) {
                let (start, zone) = (view.lines.len(), view.lines.last().map_or(Zone::Text, |line| line.zone));
                let ending = match self.read_frame(frame, holder, shown, frames_left).await {
                    Ok((inner, snapshot)) => {
                        Box::pin(self.add_frame(view, &inner, snapshot, shown, frames_left)).await;
                        format!("(end of e{holder})")
                    }
                    Err(why) => format!("(e{holder} {why})"),
                };
                view.lines.push(Line::new(ending, zone));
                view.lines[start..].iter_mut().for_each(|line| line.zone = zone);
            }
        }
    }

    async fn read_frame(
        &self,
        parent: &Frame,
        holder: u32,
        shown: bool,
        frames_left: &mut usize,
    ) -> Result<(Frame, Snapshot), String> {
        let how = format!("`snapshot` with within=e{holder}");
        *frames_left = frames_left.checked_sub(1).ok_or_else(|| format!("is one frame too many; {how} reads it"))?;
        let read = async {
            let frame = self.frame_in(parent, holder).await?;
            let snapshot: Snapshot = self.try_ask(&frame, "snapshot", json!({"shown": shown})).await?;
            Ok((frame, snapshot))
        };
        match read.await {
            Ok((_, snapshot)) if snapshot.url.starts_with("chrome-error:") => {
                Err("was blocked or failed to load".into())
            }
            Ok(read) => Ok(read),
            Err(Miss::Barred { lack: Lack::Grant(site), .. }) => {
                Err(format!("is from {site}, which is not allowed yet; {how} asks the owner"))
            }
            Err(Miss::Barred { lack: Lack::File(_), .. }) => Err(format!("shows a file; {how} reads it")),
            Err(Miss::Barred { .. }) => Err("is from a denied site, and is left out".into()),
            Err(_) => Err("could not be read".into()),
        }
    }

    pub fn last_view(&self) -> Option<Rc<View>> {
        self.tab.with_seen(self.run.agent(), |seen| seen.view.clone())
    }

    pub fn mark_seen(&self) {
        self.warden.tell(&self.tab.name, TabEvent::Saw(self.run.agent()));
    }

    /// Stores `parts`, and puts one of them in the reply.
    pub fn show_part(&self, reply: &mut Reply, key: &str, parts: Rc<Parts>, number: usize) {
        let count = parts.count();
        reply.view = parts.get(number);
        if number < count {
            let (verb, also) =
                if key == "read" { ("read", "") } else { ("snapshot", ", or `find` to search them all") };
            reply
                .notices
                .push(format!("This is part {number} of {count}: `{verb}` with `part` gives the others{also}."));
        }
        self.tab.with_seen(self.run.agent(), |seen| seen.parts = Some((key.to_owned(), parts)));
    }

    pub fn remember(&self, reply: &mut Reply, view: View) -> Rc<View> {
        let view = Rc::new(view);
        reply.notices.extend(view.notes.iter().cloned());
        self.tab.with_seen(self.run.agent(), |seen| (seen.view, seen.parts) = (Some(view.clone()), None));
        self.mark_seen();
        view
    }

    pub fn show_whole(&self, reply: &mut Reply, view: View) {
        let view = self.remember(reply, view);
        self.show_part(reply, WHOLE_PAGE, Rc::new(Parts::of_page(&view.title, &view.lines)), 1);
    }

    /// Shows what differs from what the agent last saw. `earlier` is the page just before the action, if it had
    /// changed by then.
    pub fn show_changes(&self, reply: &mut Reply, earlier: Option<&View>, view: View) {
        let Some(last) = self.last_view().filter(|last| last.document == view.document) else {
            return self.show_whole(reply, view);
        };
        if view.has_modal() && !last.has_modal() {
            let view = self.remember(reply, view);
            let modal = view.lines.iter().filter(|line| line.zone == Zone::Modal).map(|line| line.text.as_str());
            reply.notices.push("A modal dialog has opened over the page.".into());
            return self.show_part(reply, "modal", Rc::new(Parts::of_text(&view.title, modal)), 1);
        }
        let before = earlier.unwrap_or(&last);
        let (Some(late), Some(own)) =
            (diff::changes(&last.lines, &before.lines), diff::changes(&before.lines, &view.lines))
        else {
            return self.show_whole(reply, view);
        };
        let unchanged = own.is_empty() && before.url == view.url && before.title == view.title;
        let heading = |words: &str| (!late.is_empty()).then(|| words.to_owned());
        let lines = heading("(since the last reply)").into_iter().chain(late.iter().cloned());
        let lines = lines.chain(heading("(after this action)").filter(|_| !own.is_empty())).chain(own);
        let body = lines.collect::<Vec<_>>().join("\n");
        let whole_bytes: usize = view.lines.iter().map(|line| line.text.len() + 1).sum();
        if body.len() > PART_CHARS || (body.len() > 400 && body.len() > whole_bytes * 4 / 5) {
            return self.show_whole(reply, view);
        }
        if unchanged {
            reply.headline.push_str("; nothing changed on the page");
        }
        if !body.is_empty() || before.title != view.title {
            reply.view = Some(fence(&view.title, " changes", &body));
        }
        self.remember(reply, view);
    }
}
