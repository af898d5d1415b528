//! `dialog` and `eval`: the verbs that talk to a page's scripts.

use protocol::action::DialogAnswer;
use protocol::{Code, Reply, shorten};
use serde_json::json;

use crate::Outcome;
use crate::page::events::describe_value;
use crate::page::hands::Risk;
use crate::page::session::Navigation;
use crate::page::{Page, chrome_refused, wiring};
use crate::view::fence;
use crate::view::parts::PART_CHARS;
use crate::view::text::defuse;

const DIALOG_CLOSE_MS: u64 = 2000;
const EVAL_MS: u64 = 30_000;

pub async fn dialog(page: &Page, answer: DialogAnswer, text: Option<&str>) -> Outcome<Reply> {
    let none_open =
        || Code::NotFound.because("no dialog is open. Take a snapshot: one drawn by the page has refs to click.");
    let open = page.tab.session.borrow().dialog.clone();
    // A worker that has been restarted doesn't know of a dialog that its predecessor saw.
    if open.is_none() && (page.tab.session.borrow().ready || !page.tab.facts.borrow().attached) {
        return Err(none_open());
    }
    if let Some(dialog) = &open
        && let Err(failure) = super::check_informed(&page.run, &page.tab)
    {
        return Err(failure.code.because(format!("{} Now {}", failure.message, dialog.describe())));
    }
    let accept = answer == DialogAnswer::Accept;
    let hands = page.begin_blind(Ok(())).await?;
    hands.touch()?;
    wiring::keep_frames_coming(&page.warden, &page.tab);
    if accept && open.as_ref().is_some_and(|dialog| dialog.kind == "beforeunload") {
        page.tab.session.borrow_mut().navigation = Navigation::Requested;
    }
    let text = text.or(open.as_ref().map(|dialog| dialog.default_text.as_str())).unwrap_or_default();
    let answered = page.send(None, "Page.handleJavaScriptDialog", json!({"accept": accept, "promptText": text}));
    page.warden.clock.within(DIALOG_CLOSE_MS, answered).await.and_then(Result::ok).ok_or_else(none_open)?;
    page.wait_until(page.now_ms() + 200, |session| session.dialog.is_none()).await;
    hands.finish(format!("{} the dialog", if accept { "accepted" } else { "dismissed" })).await
}

pub async fn eval(page: &Page, script: &str) -> Outcome<Reply> {
    let hands = page.begin(None, Risk::None).await?;
    let run = async |method: &str, params| {
        hands.touch()?;
        page.answer_within(EVAL_MS, page.send(None, method, params)).await?.map_err(chrome_refused)
    };
    let evaluate = |expression: String| {
        run("Runtime.evaluate", json!({"expression": expression, "replMode": true, "objectGroup": "eval"}))
    };
    let result = async {
        let mut result = evaluate(script.to_owned()).await?;
        if describe_value(&result["exceptionDetails"]["exception"]).contains("Illegal return") {
            result = evaluate(format!("await (async () => {{{script}\n}})()")).await?;
        }
        if result["exceptionDetails"].is_null()
            && let Some(object) = result["result"]["objectId"].as_str()
        {
            let as_text = "async function () { const value = await (typeof this === 'function' ? this() : this); \
                           return value?.outerHTML ?? (typeof value === 'string' ? value : JSON.stringify(value)) }";
            let call = json!({"objectId": object, "functionDeclaration": as_text, "awaitPromise": true});
            result = run("Runtime.callFunctionOn", call).await?;
        }
        Ok::<_, protocol::Failure>(result)
    };
    let result = match result.await {
        Err(failure) if failure.code == Code::DialogOpen => return hands.finish("started the script".into()).await,
        result => result?,
    };
    drop(page.send(None, "Runtime.releaseObjectGroup", json!({"objectGroup": "eval"})));
    if let Some(thrown) = result.get("exceptionDetails") {
        let error = crate::view::text::quoted(&shorten(&describe_value(&thrown["exception"]), 500));
        return Err(Code::ScriptError.because(format!("the script threw {error}. Correct it and try again.")));
    }
    let mut reply = hands.finish("ran the script".into()).await?;
    let value = fence(
        &page.tab.facts.borrow().title,
        " result",
        &defuse(&shorten(&describe_value(&result["result"]), PART_CHARS)),
    );
    reply.view = Some([value].into_iter().chain(reply.view).collect::<Vec<_>>().join("\n"));
    Ok(reply)
}
