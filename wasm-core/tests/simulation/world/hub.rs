//! The hub, and the link to it.

use protocol::Action;
use protocol::audit::Kind;
use protocol::hub_request::{HubRequest, StoreRecords};
use protocol::secret::Secret;
use protocol::wire::{ToBrowser, ToHub, Welcome};
use serde_json::{Value, json};

use super::World;
use crate::schedule::Delivery;
use crate::web;
use crate::wire::worker;

impl World {
    pub(super) fn tell_from_hub(&mut self, message: ToBrowser) {
        self.tell_core(worker::hub_event(&message));
    }

    pub(super) fn send_call(&mut self, number: usize) {
        let call = self.shared().checkers.calls.send(number);
        self.tell_from_hub(ToBrowser::Call(Box::new(call)));
    }

    pub(super) fn hear_as_hub(&mut self, message: ToHub) {
        let ToHub::Request { id, request } = message else { return };
        let mut answer = Value::Null;
        match request {
            HubRequest::NewTabName(_) => {
                self.tab_names_given += 1;
                answer = json!(format!("tab{}", self.tab_names_given));
            }
            HubRequest::StoreRecords(StoreRecords { records }) => {
                for record in records.iter().filter(|record| record.kind == Kind::Intent) {
                    self.shared().checkers.calls.store_intent(&record.id);
                }
            }
            HubRequest::ListSecrets(_) => {
                let origins = vec![format!("https://{}", web::HOSTS[0])];
                answer = json!([Secret { name: web::SECRET_NAME.into(), origins, ..Secret::default() }]);
            }
            HubRequest::ReadSecret(_) => answer = json!(web::SECRET_VALUE),
            _ => {}
        }
        self.shared().deliver(Delivery::FromHub(ToBrowser::Response { id, result: Ok(answer) }));
    }

    pub(super) fn break_link(&mut self) {
        self.is_linked = false;
        self.shared().schedule.discard(|delivery| matches!(delivery, Delivery::ToHub(_) | Delivery::FromHub(_)));
        self.shared().checkers.calls.cut_off_all();
        self.tell_core(worker::port_closed_event());
    }

    /// As the real hub does, it sends again the calls that had stored no intent.
    pub(super) fn mend_link(&mut self) {
        self.is_linked = true;
        let welcome = Welcome {
            profile: "chrome".into(),
            managed: false,
            version: "0".into(),
            update: false,
            tabs: Vec::new(),
            stops: Default::default(),
            policy: Default::default(),
            approvals: Default::default(),
        };
        self.tell_from_hub(ToBrowser::Welcome(Box::new(welcome)));
        let lost = self.shared().checkers.calls.give_up_on_replies();
        for number in lost {
            if self.is_safe_to_resend(number) {
                self.shared().checkers.counts.add("resend");
                self.send_call(number);
            }
        }
    }

    fn is_safe_to_resend(&self, number: usize) -> bool {
        let shared = self.shared();
        let issued = shared.checkers.calls.get(number);
        !issued.has_intent || matches!(issued.call.action, Action::Acquire { .. })
    }
}
