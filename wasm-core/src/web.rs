//! The service worker's handle on the core.

use std::rc::Rc;

use futures::FutureExt;
use protocol::wire::ToHub;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::{Browser, Pending, Warden};

#[wasm_bindgen]
extern "C" {
    /// What extension/worker/core.js provides. Everything crosses as JSON text.
    pub type Host;

    #[wasm_bindgen(method)]
    fn call(this: &Host, name: &str, json: &str) -> js_sys::Promise;

    #[wasm_bindgen(method)]
    fn post(this: &Host, json: &str);

    #[wasm_bindgen(method, js_name = wakeAt)]
    fn wake_at(this: &Host, at_ms: f64);

    #[wasm_bindgen(js_name = tabwardenPanicked)]
    fn panicked(message: &str);
}

impl Browser for Host {
    fn now_ms(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    fn wake_at(&self, at_ms: u64) {
        Host::wake_at(self, at_ms as f64);
    }

    fn spawn(&self, task: Pending<()>) {
        spawn_local(task);
    }

    fn call(&self, name: &str, arguments: Value) -> Pending<Result<Value, String>> {
        let text = |value: JsValue| value.as_string().unwrap_or_default();
        JsFuture::from(Host::call(self, name, &arguments.to_string()))
            .map(move |result| serde_json::from_str(&text(result.map_err(text)?)).map_err(|error| error.to_string()))
            .boxed_local()
    }

    fn post(&self, message: &ToHub) {
        Host::post(self, &json!(message).to_string());
    }
}

#[wasm_bindgen]
pub struct Core(Rc<Warden>);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host, startup: &str) -> Result<Core, JsError> {
        // Only the place: a panic's message may quote a page.
        std::panic::set_hook(Box::new(|panic| {
            panicked(&panic.location().map(ToString::to_string).unwrap_or_default())
        }));
        Ok(Self(Warden::start(Box::new(host), serde_json::from_str(startup)?)))
    }

    pub fn handle(&self, event: &str) -> Result<(), JsError> {
        self.0.handle(serde_json::from_str(event)?);
        Ok(())
    }
}
