//! Windows gives a child every inheritable handle, so which ones are must be set by hand.

use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::AsRawHandle;

use tokio::process::Command;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

#[allow(unsafe_code)]
fn set_inheritable(handle: &impl AsRawHandle, inheritable: bool) -> io::Result<()> {
    // SAFETY: the handle is borrowed from its owner for the length of the call, which only changes a flag.
    let changed = unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, inheritable.into()) };
    if changed == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn give_pipes(command: &mut Command, from_hub: &PipeReader, to_hub: &PipeWriter) -> io::Result<()> {
    set_inheritable(from_hub, true)?;
    set_inheritable(to_hub, true)?;
    command.arg(format!(
        "--remote-debugging-io-pipes={},{}",
        from_hub.as_raw_handle() as usize,
        to_hub.as_raw_handle() as usize
    ));
    Ok(())
}

/// The hub must not keep its starter's output open, or whoever reads that would wait for the hub to end.
pub fn detach(command: &mut Command) {
    let _ = [
        set_inheritable(&io::stdin(), false),
        set_inheritable(&io::stdout(), false),
        set_inheritable(&io::stderr(), false),
    ];
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
}
