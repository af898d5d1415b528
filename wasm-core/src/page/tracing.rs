//! Turns the targets that a step has used into ones that last, before the step changes the page.

use protocol::flow::{TracedTarget, Withheld};
use protocol::site::Site;
use protocol::target::Target;
use url::Url;

use super::Page;
use super::element::{Element, Located};
use crate::chrome::reader::{MakeDurable, OnElement};
use crate::step::problem::Usage;

impl Page {
    /// A flow's own targets last already.
    pub(super) fn note_located(&self, given: &Target, usage: Usage, element: &Element) {
        let is_known = self.run.target().traced.iter().any(|traced| traced.given == *given);
        if !is_known && self.run.call().flow.is_none() {
            self.untraced.borrow_mut().push(Located { given: given.clone(), usage, element: element.clone() });
        }
    }

    /// Traces those that have been located since the last time. A failure costs only the trace.
    pub async fn trace_targets(&self) {
        for located in self.untraced.take() {
            let durable = Box::pin(self.durable_targets(&located)).await;
            self.run.target_mut().traced.push(TracedTarget { given: located.given, durable });
        }
    }

    async fn durable_targets(&self, Located { given, usage, element }: &Located) -> Vec<Target> {
        let query = match given {
            Target::Locator { query, .. } => Some(query.clone()),
            Target::Ref(_) | Target::Point(..) => None,
        };
        let method = MakeDurable { usage: *usage, given: query, by_point: element.point.is_some() };
        let Ok(durable) = self.try_read(&element.frame, OnElement { number: element.number(), method }).await else {
            return Vec::new();
        };
        let address = self.last_read.borrow().as_ref().and_then(|url| Url::parse(url.real()).ok());
        if let Some(address) = address {
            let mut target = self.run.target_mut();
            if !element.frame.is_main() {
                target.frame_sites.extend(Site::of(&address));
            }
            if durable.is_password {
                target.withheld = Some(Withheld::Password { origin: address.origin().ascii_serialization() });
            }
        }
        let label = self.labels_of(&element.frame).await.into_iter().next();
        durable.targets(label.as_deref())
    }
}
