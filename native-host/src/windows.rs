//! What starting a process takes on Windows, where a child gets every inheritable handle and joins its parent's job.

use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::AsRawHandle;

use tokio::process::{Child, Command};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Environment::GetCommandLineW;
use windows_sys::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

/// This process's, before it is split into arguments.
#[allow(unsafe_code)]
pub fn command_line() -> Option<String> {
    // SAFETY: the system keeps this string, which ends in a null, for as long as the process lives.
    unsafe { widestring::U16CStr::from_ptr_str(GetCommandLineW()) }.to_string().ok()
}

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
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    let _ = [
        set_inheritable(&io::stdin(), false),
        set_inheritable(&io::stdout(), false),
        set_inheritable(&io::stderr(), false),
    ];
    let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    // An agent may end its job, and all that is in it, after each command. Not every job lets a process leave.
    command
        .creation_flags(detached | CREATE_BREAKAWAY_FROM_JOB)
        .spawn()
        .or_else(|_| command.creation_flags(detached).spawn())
}
