//! The service worker's handle on the core.

use std::rc::Rc;

use futures::FutureExt;
use protocol::wire::ToHub;
use serde_json::json;
use strum::VariantNames;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::chrome::cdp::events::CdpEvent;
use crate::chrome::platform::{Pending, Platform};
use crate::profile;

#[wasm_bindgen]
extern "C" {
    /// What extension/worker/core.js provides. Everything crosses as JSON text.
    pub type ServiceWorker;

    #[wasm_bindgen(method)]
    fn call(this: &ServiceWorker, method: &str, json: &str) -> js_sys::Promise;

    #[wasm_bindgen(method)]
    fn post(this: &ServiceWorker, json: &str);

    #[wasm_bindgen(method, js_name = wakeAt)]
    fn wake_at(this: &ServiceWorker, at_ms: f64);

    #[wasm_bindgen(js_name = tabwardenPanicked)]
    fn panicked(message: &str);
}

impl Platform for ServiceWorker {
    fn now_ms(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    fn wake_at(&self, at_ms: u64) {
        ServiceWorker::wake_at(self, at_ms as f64);
    }

    fn spawn(&self, task: Pending<()>) {
        spawn_local(task);
    }

    fn call(&self, method: &str, params: String) -> Pending<Result<String, String>> {
        let text = |value: JsValue| value.as_string().unwrap_or_default();
        let result = JsFuture::from(ServiceWorker::call(self, method, &params));
        result.map(move |result| result.map(text).map_err(text)).boxed_local()
    }

    fn post(&self, message: &ToHub) {
        ServiceWorker::post(self, &json!(message).to_string());
    }
}

#[wasm_bindgen]
pub struct Core(profile::Core);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(worker: ServiceWorker, startup: &str) -> Result<Core, JsError> {
        // Only the place: a panic's message may quote a page.
        std::panic::set_hook(Box::new(|panic| {
            panicked(&panic.location().map(ToString::to_string).unwrap_or_default())
        }));
        Ok(Self(profile::Core::start(Rc::new(worker), serde_json::from_str(startup)?)))
    }

    /// The names of the debugger's events that the core takes.
    #[wasm_bindgen(js_name = cdpEvents)]
    pub fn cdp_events() -> Vec<String> {
        CdpEvent::VARIANTS.iter().map(ToString::to_string).collect()
    }

    /// Fails for an event that is not of its type.
    pub fn handle(&self, event: &str) -> Result<(), JsError> {
        self.0.handle(serde_json::from_str(event)?);
        Ok(())
    }
}
