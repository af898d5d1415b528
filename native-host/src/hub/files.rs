//! The files that agents may reach: those in `folders`, and their own downloads.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use base64::prelude::*;
use protocol::hub_request::{
    CheckFile, FileContent, FileLabel, FindFiles, FoundFile, KeepDownload, ReadFilePart, ReadFiles, SaveDownload,
};
use protocol::{Code, Failure, names};

use crate::home::{Home, absolute, create_private_dir, write_private};
use crate::util::Outcome;

/// An upload must end within its call, and an open PDF must fit in one message.
const MAX_UPLOAD_BYTES: u64 = 23 << 20;

/// For an agent that calls over ssh, or from WSL.
const WHOSE_PATHS: &str = "Paths are those of the system that the browser runs on.";

/// The real path, with links and `..` resolved, if it lies within the agent's reach.
pub fn allowed_path(home: &Home, path: &Path, folders: &[String], agent: &str) -> Outcome<PathBuf> {
    names::check("agent", agent).map_err(Failure::bad_request)?;
    // A missing file is judged by where it would be, so that a refusal says nothing of what exists.
    let real = path.ancestors().find_map(|known| known.canonicalize().ok()).unwrap_or_default();
    let within = |folder: PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    let allowed = match within(home.root.clone()) {
        // Tabwarden's own state has every profile's cookies, and other agents' downloads.
        true if ["profiles", "downloads", "secrets"].iter().any(|part| within(home.root.join(part))) => {
            within(home.downloads(agent))
        }
        true if real.parent() == home.root.canonicalize().ok().as_deref()
            && real.file_name().is_some_and(is_state_file) =>
        {
            false
        }
        _ => folders.iter().any(|folder| within(absolute(Path::new(folder)))),
    };
    if !allowed {
        return Err(Code::Denied.because(format!(
            "{} is outside the folders that agents may read. The owner can add its folder to the `folders` setting. {WHOSE_PATHS}",
            path.display()
        )));
    }
    path.canonicalize()
        .map_err(|error| Code::NotFound.because(format!("{} can't be opened: {error}. {WHOSE_PATHS}", path.display())))
}

fn is_state_file(name: &std::ffi::OsStr) -> bool {
    ["tabwarden.db", "audit.head", "hub."].iter().any(|start| name.to_string_lossy().starts_with(start))
}

fn path_of_address(url: &str) -> Option<PathBuf> {
    url::Url::parse(url).ok().filter(|url| !url.has_host())?.to_file_path().ok()
}

pub fn check_address(home: &Home, CheckFile { url, folders, agent }: &CheckFile) -> Outcome<()> {
    let path = path_of_address(url).ok_or_else(|| Code::Denied.because("only files on this machine can be opened."))?;
    allowed_path(home, &path, folders, agent).map(drop)
}

pub fn find(home: &Home, FindFiles { paths, folders, agent }: &FindFiles) -> Outcome<Vec<FoundFile>> {
    let files = paths.iter().map(|path| Ok(open(home, path, folders, agent)?.1)).collect::<Outcome<Vec<_>>>()?;
    if files.iter().map(|file| file.bytes).fold(0, u64::saturating_add) > MAX_UPLOAD_BYTES {
        let most = MAX_UPLOAD_BYTES >> 20;
        return Err(Failure::bad_request(format!(
            "an upload is at most {most} MiB in all. Send fewer or smaller files."
        )));
    }
    Ok(files)
}

pub fn read_part(home: &Home, ReadFilePart { file, part, folders, agent }: &ReadFilePart) -> Outcome<String> {
    let (mut opened, now) = open(home, &file.path, folders, agent)?;
    if now != *file {
        return Err(Failure::bad_request(format!("{} changed while it was read. Try again.", file.path)));
    }
    let mut bytes = Vec::new();
    let start = opened.seek(SeekFrom::Start(part.saturating_mul(FoundFile::PART_BYTES)));
    let read = start.and_then(|_| opened.take(FoundFile::PART_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(&file.path, &error))?;
    Ok(BASE64_STANDARD.encode(bytes))
}

pub fn read_whole(home: &Home, ReadFiles { files }: &ReadFiles) -> Outcome<Vec<FileContent>> {
    let read = |file: FoundFile| {
        let (folders, agent) = (files.folders.clone(), files.agent.clone());
        let first = ReadFilePart { file: file.clone(), part: 0, folders, agent };
        let parts = (0..file.part_count()).map(|part| read_part(home, &ReadFilePart { part, ..first.clone() }));
        Ok(FileContent { base64: parts.collect::<Outcome<_>>()?, label: file.label })
    };
    find(home, files)?.into_iter().map(read).collect()
}

fn open(home: &Home, path: &str, folders: &[String], agent: &str) -> Outcome<(File, FoundFile)> {
    let of_address = path.strip_prefix("file://").and_then(|_| path_of_address(path));
    let real = allowed_path(home, of_address.as_deref().unwrap_or(Path::new(path)), folders, agent)?;
    if !real.is_file() {
        return Err(Failure::bad_request(format!("{path} is not a regular file.")));
    }
    let file = File::open(&real).map_err(|error| unreadable(path, &error))?;
    let facts = file.metadata().map_err(|error| unreadable(path, &error))?;
    let label = FileLabel {
        name: Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned(),
        media_type: mime_guess::from_path(path).first_raw().unwrap_or_default().to_owned(),
    };
    let version = format!("{:?}", facts.modified().ok());
    Ok((file, FoundFile { label, path: path.to_owned(), bytes: facts.len(), version }))
}

fn unreadable(path: &str, error: &io::Error) -> Failure {
    Code::NotFound.because(format!("{path} can't be read: {error}."))
}

/// Moves a finished download to the agent's folder.
pub fn keep_download(home: &Home, KeepDownload { path, agent }: &KeepDownload) -> Outcome<String> {
    let from = Path::new(path);
    add_download(home, agent, from, |to| {
        fs::rename(from, to).or_else(|_across_disks| fs::copy(from, to).and_then(|_| fs::remove_file(from)))
    })
}

pub fn save_download(home: &Home, SaveDownload { name, base64, agent }: &SaveDownload) -> Outcome<String> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|error| Failure::bad_request(error.to_string()))?;
    add_download(home, agent, Path::new(name), |to| write_private(to, bytes))
}

/// Has `write` make a file in the agent's folder, named like `like` but so as to overwrite nothing.
fn add_download(home: &Home, agent: &str, like: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Outcome<String> {
    names::check("agent", agent).map_err(Failure::bad_request)?;
    let folder = home.downloads(agent);
    let stem = like.file_stem().unwrap_or_default().to_string_lossy();
    let extension = like.extension().map(|extension| format!(".{}", extension.to_string_lossy())).unwrap_or_default();
    let to =
        folder.join(names::first_unused(&stem, |stem| folder.join(format!("{stem}{extension}")).exists()) + &extension);
    let written = create_private_dir(&folder).and_then(|()| write(&to));
    written.map(|()| to.to_string_lossy().into_owned()).map_err(|error| Failure::unavailable(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_in_parts_unless_it_changes() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home { root: dir.path().join("home") };
        let (path, folders) = (dir.path().join("a.bin"), vec![dir.path().to_string_lossy().into_owned()]);
        let bytes: Vec<u8> = (0..FoundFile::PART_BYTES + 2).map(|index| (index % 251) as u8).collect();
        fs::write(&path, &bytes).unwrap();
        let paths = vec![path.to_string_lossy().into_owned()];
        let file = find(&home, &FindFiles { paths, folders: folders.clone(), agent: "ann".into() }).unwrap().remove(0);
        let read = |part| {
            read_part(&home, &ReadFilePart { file: file.clone(), part, folders: folders.clone(), agent: "ann".into() })
        };
        let joined: String = (0..file.part_count()).map(|part| read(part).unwrap()).collect();
        assert_eq!(BASE64_STANDARD.decode(joined).unwrap(), bytes);
        fs::write(&path, "another").unwrap();
        assert_eq!(read(1).unwrap_err().code, Code::BadRequest);
    }
}
