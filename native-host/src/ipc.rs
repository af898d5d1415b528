//! The hub's socket: a Unix socket or a named pipe, for this user only.

pub use platform::{Listener, Stream, address, connect};

fn home_digest(home: &crate::home::Home) -> String {
    crate::util::sha256_hex(home.root.as_os_str().as_encoded_bytes())[..32].to_owned()
}

#[cfg(unix)]
mod platform {
    use std::fs::{self, Permissions};
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    use std::path::PathBuf;

    use tokio::net::{UnixListener, UnixStream};

    use crate::home::{Home, create_private_dir};

    pub type Stream = UnixStream;

    /// The shortest `sun_path` among the systems supported, less a margin.
    const MAX_PATH_BYTES: usize = 100;

    fn user_id() -> u32 {
        rustix::process::geteuid().as_raw()
    }

    /// In `/tmp` itself for a long home, since Chrome and a shell may differ on `TMPDIR`.
    pub fn address(home: &Home) -> PathBuf {
        let beside = home.root.join("hub.sock");
        match beside.as_os_str().len() <= MAX_PATH_BYTES {
            true => beside,
            false => format!("/tmp/tabwarden-{}/{}.sock", user_id(), super::home_digest(home)).into(),
        }
    }

    fn check_peer(stream: UnixStream) -> io::Result<UnixStream> {
        match stream.peer_cred()?.uid() == user_id() {
            true => Ok(stream),
            false => Err(io::Error::new(io::ErrorKind::PermissionDenied, "the socket is another user's")),
        }
    }

    pub async fn connect(home: &Home) -> io::Result<Stream> {
        check_peer(UnixStream::connect(address(home)).await?)
    }

    pub struct Listener(UnixListener, PathBuf);

    impl Listener {
        /// Call with the hub's lock held: a socket that is already there is a dead hub's.
        pub fn bind(home: &Home) -> io::Result<Self> {
            let path = address(home);
            path.parent().map_or(Ok(()), create_private_dir)?;
            let _ = fs::remove_file(&path);
            let listener = UnixListener::bind(&path)?;
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
            Ok(Self(listener, path))
        }

        pub async fn accept(&self) -> io::Result<Stream> {
            check_peer(self.0.accept().await?.0)
        }
    }

    impl Drop for Listener {
        fn drop(&mut self) {
            let _ = fs::remove_file(&self.1);
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;
    use std::os::windows::io::AsHandle;
    use std::path::PathBuf;

    use interprocess::local_socket::tokio::prelude::*;
    use interprocess::local_socket::{GenericFilePath, ListenerOptions};
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;
    use widestring::U16CString;
    use windows_permissions::constants::{SeObjectType, SecurityInformation};
    use windows_permissions::utilities::current_process_sid;
    use windows_permissions::wrappers::GetSecurityInfo;

    use crate::home::Home;

    pub type Stream = LocalSocketStream;

    pub fn address(home: &Home) -> PathBuf {
        format!(r"\\.\pipe\tabwarden-{}", super::home_digest(home)).into()
    }

    /// Any user can make a pipe of this name, but not in this user's name.
    pub async fn connect(home: &Home) -> io::Result<Stream> {
        let stream = Stream::connect(address(home).to_fs_name::<GenericFilePath>()?).await?;
        let Stream::NamedPipe(pipe) = &stream;
        let security = GetSecurityInfo(&pipe.as_handle(), SeObjectType::SE_KERNEL_OBJECT, SecurityInformation::Owner)?;
        match security.owner() == Some(&*current_process_sid()?) {
            true => Ok(stream),
            false => Err(io::Error::new(io::ErrorKind::PermissionDenied, "the pipe is another user's")),
        }
    }

    pub struct Listener(LocalSocketListener);

    impl Listener {
        pub fn bind(home: &Home) -> io::Result<Self> {
            // By default, what an elevated process makes belongs to the administrators.
            let user = current_process_sid()?.to_string();
            let user_only = U16CString::from_str_truncate(format!("O:{user}D:P(A;;GA;;;{user})"));
            let options = ListenerOptions::new().name(address(home).to_fs_name::<GenericFilePath>()?);
            options.security_descriptor(SecurityDescriptor::deserialize(&user_only)?).create_tokio().map(Self)
        }

        pub async fn accept(&self) -> io::Result<Stream> {
            self.0.accept().await
        }
    }
}
