//! Does what an extension requests of the hub.

use std::rc::Rc;
use std::time::Duration;

use protocol::audit::Record;
use protocol::hub_request::{HubMethod, HubRequest};
use protocol::wire::ToBrowser;
use protocol::{Code, Failure};
use serde_json::{Value, json};
use tokio::task::spawn_local;
use tokio::time::Instant;

use super::state::Hub;
use super::{audit_log, files, flow_files, source_maps};
use crate::framing::Outbox;
use crate::pdf_text;
use crate::util::Outcome;

/// How long a tab's name is kept for the browser that asked for it.
const RESERVATION: Duration = Duration::from_secs(10);
const MAX_RUNNING_REQUESTS: usize = 1024;

/// Runs a handler, whose result must be of the type that its method promises.
async fn respond<M: HubMethod>(method: M, handler: impl AsyncFnOnce(M) -> Outcome<M::Output>) -> Outcome<Value> {
    Ok(json!(handler(method).await?))
}

impl Hub {
    pub(super) async fn take_request(self: &Rc<Self>, from: &str, id: u64, request: HubRequest, outbox: &Outbox) {
        // Records are stored before the next message is read, so the log keeps the browser's order.
        if let HubRequest::StoreRecords(_) = request {
            outbox.send(&ToBrowser::Response { id, result: self.handle_request(from, request).await });
            return;
        }
        if self.running_requests.get() >= MAX_RUNNING_REQUESTS {
            let full = Code::Full.because("the hub has too many requests running. Try again.");
            outbox.send(&ToBrowser::Response { id, result: Err(full) });
            return;
        }
        self.running_requests.update(|count| count + 1);
        let (hub, from, outbox) = (self.clone(), from.to_owned(), outbox.clone());
        spawn_local(async move {
            outbox.send(&ToBrowser::Response { id, result: hub.handle_request(&from, request).await });
            hub.running_requests.update(|count| count - 1);
        });
    }

    async fn handle_request(self: &Rc<Self>, from: &str, request: HubRequest) -> Outcome<Value> {
        use HubRequest::*;
        match request {
            StoreRecords(it) => respond(it, async |it| self.store_records(from, it.records)).await,
            NewTabName(it) => respond(it, async |it| self.name_tab(it.wanted)).await,
            CheckFile(it) => respond(it, async |it| self.on_thread(files::check_address, it).await).await,
            ReadFiles(it) => respond(it, async |it| self.on_thread(files::read_whole, it).await).await,
            FindFiles(it) => respond(it, async |it| self.on_thread(files::find, it).await).await,
            ReadFilePart(it) => respond(it, async |it| self.on_thread(files::read_part, it).await).await,
            KeepDownload(it) => respond(it, async |it| self.on_thread(files::keep_download, it).await).await,
            SaveDownload(it) => respond(it, async |it| self.on_thread(files::save_download, it).await).await,
            ExtractPdfText(it) => respond(it, async |it| pdf_text::extract(&it).await).await,
            MapPositions(it) => respond(it, async |it| self.on_thread(source_maps::map_positions, it).await).await,
            ListSecrets(it) => respond(it, async |_| self.secrets_of(from)).await,
            ReadSecret(it) => respond(it, async |it| self.read_secret(from, &it.secret).await).await,
            DescribeFlow(it) => respond(it, async |it| self.on_thread(flow_files::describe, it).await).await,
            CompareFlowStep(it) => respond(it, async |it| self.on_thread(flow_files::compare, it).await).await,
            SaveFlow(it) => {
                respond(it, async |it| self.on_thread(flow_files::save, (it, self.secrets_of(from)?)).await).await
            }
            ForwardCommand(it) => {
                respond(it, async |it| self.run_panel_command(from, &it.profile, it.command).await).await
            }
            ConfirmRules(it) => respond(it, async |_| self.confirm_rules(from)).await,
            VerifyLog(it) => respond(it, async |it| self.on_thread(audit_log::verify, it).await).await,
            ExportLog(it) => respond(it, async |it| self.on_thread(audit_log::export, it).await).await,
            SpreadStop(it) => {
                respond(it, async |it| {
                    self.spread_stop(from, &it.command);
                    Ok(())
                })
                .await
            }
        }
    }

    fn store_records(&self, profile: &str, mut records: Vec<Record>) -> Outcome<()> {
        let connected_ms = self.with_profile(profile, |profile| profile.connection.as_ref().map(|it| it.since_ms))?;
        for record in &mut records {
            record.profile = Some(profile.to_owned());
            // A tab may have moved on since a record that had to wait for the hub.
            if record.site.is_none() && connected_ms.is_some_and(|since_ms| since_ms <= record.at_ms) {
                record.site = record.tab.as_deref().and_then(|tab| self.site_of_tab(tab));
            }
        }
        self.write_or_refuse(self.store.append(records))
    }

    fn name_tab(&self, wanted: Option<String>) -> Outcome<String> {
        let Some(name) = wanted else { return self.write_or_refuse(self.store.new_tab_name()) };
        let mut reserved = self.reserved_tab_names.borrow_mut();
        reserved.retain(|_, since| since.elapsed() < RESERVATION);
        if self.find_tab(&name).is_some() || reserved.insert(name.clone(), Instant::now()).is_some() {
            return Err(Failure::bad_request(format!(
                "the name {name} is in use. Choose another, or pass it as `tab` to use that tab."
            )));
        }
        Ok(name)
    }
}
