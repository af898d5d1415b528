//! Carries a managed tab's lists, pickers, file choosers and logins to the panel, and the owner's choice back.

use protocol::chooser::{Choice, Chooser, ChosenFile};
use protocol::hub_request::FileLabel;

use super::state::Profile;
use crate::chrome::cdp::auth::AnswerLogin;
use crate::chrome::cdp::commands::{NoteChooserInput, ResolveNode};
use crate::chrome::method::Permitted;
use crate::chrome::reader::{GiveFiles, StageFilePart};
use crate::chrome::worker::AnswerPicker;
use crate::rules::gates::Permit;
use crate::step::Outcome;
use crate::step::problem::Problem;
use crate::tab::attachment::RESPONSE_MS;
use crate::tab::choosers::Asker;
use crate::tab::{Tab, remote};

/// It comes from the page's process, which must not be able to ask for a file or a password in Chrome's name.
pub fn on_picker(profile: &Profile, tab: &Tab, id: String, chooser: Chooser) {
    if tab.choosers().is_relaying() && matches!(chooser, Chooser::List { .. } | Chooser::Value { .. }) {
        remote::open(tab, chooser, Asker::Picker { id });
        profile.viewers.show_chooser(tab);
    }
}

pub async fn answer(profile: &Profile, tab: &Tab, permit: &Permit, choice: Choice) -> Outcome<()> {
    let is_answer = matches!(
        (tab.choosers().shown(), &choice),
        (Some(Chooser::List { .. }), Choice::List { .. })
            | (Some(Chooser::Value { .. }), Choice::Value { .. })
            | (Some(Chooser::Files { .. }), Choice::Files { .. })
            | (Some(Chooser::SignIn { .. }), Choice::SignIn { .. })
    );
    if choice == Choice::Cancel {
        remote::dismiss(tab);
    }
    let asker = if is_answer { tab.choosers_mut().take_asker() } else { None };
    profile.viewers.show_chooser(tab);
    match (asker, choice) {
        (_, Choice::Cancel) => {}
        (Some(Asker::Picker { id }), choice) => {
            tab.fire_worker(|tab_id| Permitted::new(permit, AnswerPicker { tab_id, id, choice }));
        }
        (Some(Asker::Server { session, request_id }), Choice::SignIn { user, password }) => {
            tab.fire_to(session.as_deref(), Permitted::new(permit, AnswerLogin::new(request_id, user, password)));
        }
        (Some(Asker::FileInput { frame_id, backend_node_id }), Choice::Files { files }) => {
            let given = give_files(tab, permit, &frame_id, backend_node_id, files);
            profile.chrome.clock().within(RESPONSE_MS, given).await.flatten().ok_or(Problem::ChooserGone)?;
        }
        _ => return Err(Problem::ChooserGone),
    }
    Ok(())
}

/// `None` if the input or its document has gone.
async fn give_files(
    tab: &Tab,
    permit: &Permit,
    frame_id: &str,
    backend_node_id: i64,
    files: Vec<ChosenFile>,
) -> Option<()> {
    let reader = tab.frames().reader_of(frame_id)?;
    let session = reader.session.as_deref();
    let resolve = ResolveNode { backend_node_id, execution_context_id: reader.world.id };
    let input = tab.send_to(session, resolve).await.ok()?.object.object_id?;
    tab.send_to(session, NoteChooserInput::new(input)).await.ok()?;
    let mut labels = Vec::new();
    for (file, ChosenFile { name, media_type, base64 }) in files.into_iter().enumerate() {
        let stage = Permitted::new(permit, StageFilePart { file, part: 0, base64 });
        tab.read(&reader, &stage, false).await.ok()??.result.ok()?;
        labels.push(FileLabel { name, media_type });
    }
    let give = Permitted::new(permit, GiveFiles { input: None, files: labels });
    tab.read(&reader, &give, false).await.ok()??.result.ok().map(drop)
}
