//! Finds the controls that a picture shows, to label them with their refs.

use super::Page;
use super::read_error::ReadError;
use crate::chrome::reader::{ControlBox, ListControlBoxes};
use crate::step::Outcome;
use crate::step::problem::Subject;

impl Page {
    /// Those that reach into `area`. It and their edges are measured from the top viewport, which `area` may exceed.
    pub(super) async fn controls_in(&self, area: [f64; 4], beyond_viewport: bool) -> Outcome<Vec<ControlBox>> {
        let mut found = Vec::new();
        for frame in self.frames().await?.usable {
            let in_frame = async {
                let boxes =
                    self.try_read(&frame, ListControlBoxes { in_view: !(beyond_viewport && frame.is_main()) }).await?;
                Ok::<_, ReadError>((boxes, self.origin_of(&frame).await?))
            };
            match in_frame.await {
                Ok((boxes, origin)) => {
                    found.extend(boxes.into_iter().map(|it| ControlBox { edges: origin.place(it.edges), ..it }));
                }
                Err(error) if frame.is_main() => return Err(error.about(Subject::Page)),
                Err(_) => {}
            }
        }
        let [left, top, right, bottom] = area;
        found.retain(|ControlBox { edges, .. }| {
            edges[0] < right && edges[2] > left && edges[1] < bottom && edges[3] > top
        });
        Ok(found)
    }
}
