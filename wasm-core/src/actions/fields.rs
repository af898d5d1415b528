//! `select` and `upload`.

use protocol::action::Button;
use protocol::hub_request;
use protocol::target::Target;
use protocol::{Code, Reply};
use serde_json::{Value, json};

use crate::page::hands::{Hands, Risk};
use crate::page::locate::{Element, Purpose};
use crate::page::{Page, chrome_refused};
use crate::view::Control;
use crate::view::text::quoted;
use crate::{Outcome, text};

const CHOOSER_MS: u64 = 2000;

fn listed(labels: &[String]) -> String {
    if labels.is_empty() {
        "nothing".into()
    } else {
        labels.iter().map(|label| quoted(label)).collect::<Vec<_>>().join(", ")
    }
}

pub async fn select(page: &Page, target: &Target, values: &[String]) -> Outcome<Reply> {
    let located = page.locate(target).await?;
    let native: Option<Control> = page.ask(&located, "select", json!(located.number())).await?;
    let Some(element) = native.map(|control| located.sibling(control)) else {
        return select_in_widget(page, &located, values).await;
    };
    let hands = page.begin(Some(&element), Risk::None).await?;
    hands.aim(&located, Purpose::Fill).await?;
    hands.touch()?;
    let wanted: Vec<String> =
        match hands.ask(&element, "choose", json!({"ref": element.number(), "values": values})).await {
            // The page has answered the change with a dialog.
            Err(failure) if failure.code == Code::DialogOpen => values.to_vec(),
            result => result?,
        };
    let mut reply = hands.settled(format!("selected {} in {element}", listed(&wanted))).await?;
    if hands.page_holds()
        && let Ok(chosen) = hands.ask::<Vec<String>>(&element, "chosen", json!(element.number())).await
        && chosen != wanted
    {
        reply.headline += &format!(", but the page changed it to {}", listed(&chosen));
    }
    hands.show(reply).await
}

/// A list that the page draws itself is worked as a person would: open it, then click the option.
async fn select_in_widget(page: &Page, element: &Element, values: &[String]) -> Outcome<Reply> {
    let role = element.control.role.as_str();
    if !matches!(role, "combobox" | "listbox" | "button" | "clickable" | "generic")
        || !page.ask(element, "offersOptions", json!(element.number())).await?
    {
        return Err(Code::NotActionable.because(format!("{element} is not a list of options. Use `click` or `type`.")));
    }
    let hands = page.begin(Some(element), Risk::None).await?;
    let mut labels = Vec::new();
    for value in values {
        let now: Control = hands.ask(element, "describe", json!(element.number())).await?;
        let element = element.sibling(now);
        if role != "listbox" && !element.control.states.contains_key("expanded") {
            hands.click(&element, Button::Left, 1, &[]).await?;
        }
        let find =
            async || hands.try_ask(&element.frame, "option", json!({"ref": element.number(), "label": value})).await;
        let option = element.sibling(hands.patiently(&element, find).await?);
        hands.click(&option, Button::Left, 1, &[]).await?;
        labels.push(option.control.name);
    }
    hands.finish(format!("selected {} in {element}", listed(&labels))).await
}

pub async fn upload(page: &Page, target: &Target, paths: &[String]) -> Outcome<Reply> {
    let element = page.locate(target).await?;
    page.run.note_target(&element.control);
    let (folders, agent) = (page.warden.settings().folders.clone(), page.run.agent().to_owned());
    let files = page.warden.ask_hub(hub_request::ReadFiles { paths: paths.to_vec(), folders, agent }).await?;
    let names: Vec<_> = files.as_array().into_iter().flatten().map(|file| text(&file["name"]).to_owned()).collect();
    let input: Option<Control> = page.ask(&element, "fileInput", json!(element.number())).await?;
    let hands = page.begin(Some(&element), Risk::Upload(paths)).await?;
    if input.is_none() {
        open_chooser(&hands, &element).await?;
    }
    hands.touch()?;
    hands.ask::<Value>(&element, "giveFiles", json!({"ref": input.map(|input| input.number), "files": files})).await?;
    hands.finish(format!("gave {} to {element}", listed(&names))).await
}

/// Clicks the element, and points the reader at the input whose chooser that opened.
async fn open_chooser(hands: &Hands<'_>, element: &Element) -> Outcome<()> {
    hands.click(element, Button::Left, 1, &[]).await?;
    hands.wait_until(hands.now_ms() + CHOOSER_MS, |session| session.chooser.is_some()).await;
    let frame = hands.frame_id(&element.frame);
    let chooser = hands
        .tab
        .session
        .borrow_mut()
        .chooser
        .take()
        .filter(|chooser| chooser.frame == frame && !chooser.node.is_null());
    let chooser = chooser.ok_or_else(|| {
        Code::NotActionable.because(format!(
            "{element} was clicked, but opened no file chooser. Give the file input: css=input[type=file]."
        ))
    })?;
    let (session, world) = hands.world(&frame).await.map_err(|miss| miss.about(element))?;
    let ask = async |method, params| {
        hands.answer(hands.send(session.as_deref(), method, params)).await?.map_err(chrome_refused)
    };
    let node = ask("DOM.resolveNode", json!({"backendNodeId": chooser.node, "executionContextId": world.id})).await?;
    let call = json!({"objectId": node["object"]["objectId"], "functionDeclaration": "function () { tabwarden.chooseFor(this) }"});
    ask("Runtime.callFunctionOn", call).await.map(drop)
}
