//! Chrome keeps something of each document that a tab has left until a forced collection of garbage, and every task
//! in the page pays for all that is kept. After 2,000 documents a navigation would take nearly twice as long.

use std::rc::Rc;

use super::Tab;
use crate::chrome::cdp::commands::{FindInstances, MakeObject, ReleaseEvaluated};

/// A collection stops the page for about a tenth of a second.
const DOCUMENTS_PER_COLLECTION: u64 = 100;

pub fn collect_if_due(tab: &Rc<Tab>) {
    if !tab.attachment().is_awake() || tab.navigation().uncollected_documents() < DOCUMENTS_PER_COLLECTION {
        return;
    }
    let documents = tab.navigation_mut().begin_collection();
    let (made, task_tab) = (tab.send(MakeObject::EMPTY), tab.clone());
    tab.chrome.spawn(async move {
        // An extension may not ask for a collection, but a search of the heap begins with one.
        let search = async {
            let searched = task_tab.send(FindInstances::of(made.await.ok()?.result.object_id?));
            task_tab.fire(ReleaseEvaluated::OF_SEARCH);
            searched.await.ok()
        };
        // The next navigation may have come first.
        if search.await.is_none() {
            task_tab.navigation_mut().leave_uncollected(documents);
        }
    });
}
