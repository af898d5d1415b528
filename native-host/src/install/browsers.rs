//! The browsers that Tabwarden knows, and where each keeps its things on each system.

use std::path::{Path, PathBuf};

pub struct KnownBrowser {
    pub name: &'static str,
    /// Its user data: under `~/.config`, `~/Library/Application Support` and `%LOCALAPPDATA%`.
    data: [&'static str; 3],
    /// Its program: on `PATH`, in `/Applications`, and under `%ProgramFiles%` or `%LOCALAPPDATA%`.
    programs: [&'static [&'static str]; 3],
    /// Where it looks for native hosts on Windows, under `HKEY_CURRENT_USER\Software`.
    pub registry: &'static str,
    /// Its policies: their folder, their bundle's id, and their key under `Software\Policies`.
    policies: [&'static str; 3],
    flatpak: &'static str,
}

pub const BROWSERS: &[KnownBrowser] = &[
    KnownBrowser {
        name: "chrome",
        data: ["google-chrome", "Google/Chrome", "Google/Chrome/User Data"],
        programs: [
            &["google-chrome", "google-chrome-stable"],
            &["Google Chrome"],
            &["Google/Chrome/Application/chrome.exe"],
        ],
        registry: r"Google\Chrome",
        policies: ["/etc/opt/chrome", "com.google.Chrome", r"Google\Chrome"],
        flatpak: "com.google.Chrome",
    },
    KnownBrowser {
        name: "chromium",
        data: ["chromium", "Chromium", "Chromium/User Data"],
        programs: [&["chromium", "chromium-browser"], &["Chromium"], &["Chromium/Application/chrome.exe"]],
        registry: "Chromium",
        policies: ["/etc/chromium", "org.chromium.Chromium", "Chromium"],
        flatpak: "org.chromium.Chromium",
    },
    KnownBrowser {
        name: "edge",
        data: ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge/User Data"],
        programs: [
            &["microsoft-edge", "microsoft-edge-stable"],
            &["Microsoft Edge"],
            &["Microsoft/Edge/Application/msedge.exe"],
        ],
        registry: r"Microsoft\Edge",
        policies: ["/etc/opt/edge", "com.microsoft.Edge", r"Microsoft\Edge"],
        flatpak: "com.microsoft.Edge",
    },
    KnownBrowser {
        name: "brave",
        data: ["BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser/User Data"],
        programs: [
            &["brave-browser", "brave"],
            &["Brave Browser"],
            &["BraveSoftware/Brave-Browser/Application/brave.exe"],
        ],
        registry: r"Google\Chrome",
        policies: ["/etc/brave", "com.brave.Browser", r"BraveSoftware\Brave"],
        flatpak: "com.brave.Browser",
    },
    KnownBrowser {
        name: "vivaldi",
        data: ["vivaldi", "Vivaldi", "Vivaldi/User Data"],
        programs: [&["vivaldi", "vivaldi-stable"], &["Vivaldi"], &["Vivaldi/Application/vivaldi.exe"]],
        registry: r"Google\Chrome",
        policies: ["", "com.vivaldi.Vivaldi", "Vivaldi"],
        flatpak: "com.vivaldi.Vivaldi",
    },
    KnownBrowser {
        name: "arc",
        data: ["", "Arc/User Data", "Packages/TheBrowserCompany.Arc_ttt1ap7aakyb4"],
        programs: [&[], &[], &[]],
        registry: r"Google\Chrome",
        policies: ["", "company.thebrowser.Browser", ""],
        flatpak: "",
    },
];

/// A bundle that is nobody's everyday browser.
const TESTING_BUNDLE: &str = "Google Chrome for Testing";
const SYSTEM: usize = if cfg!(windows) { 2 } else { cfg!(target_os = "macos") as usize };

impl KnownBrowser {
    /// `None` where the browser isn't made for this system.
    fn data_dir(&self) -> Option<PathBuf> {
        let base = if cfg!(windows) { dirs::data_local_dir() } else { dirs::config_dir() };
        Some(base?.join(Some(self.data[SYSTEM]).filter(|dir| !dir.is_empty())?))
    }

    /// The user data folders in which it looks for native hosts. On macOS, Brave and Arc look in Chrome's.
    pub fn host_dirs(&self) -> Vec<PathBuf> {
        let borrows = cfg!(target_os = "macos") && matches!(self.name, "brave" | "arc");
        self.data_dir().into_iter().chain(BROWSERS[0].data_dir().filter(|_| borrows)).collect()
    }

    fn programs(&self) -> Vec<PathBuf> {
        let names = self.programs[SYSTEM].iter();
        if cfg!(windows) {
            let roots = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].iter().filter_map(std::env::var_os);
            roots.flat_map(|root| names.clone().map(move |name| PathBuf::from(&root).join(name))).collect()
        } else if cfg!(target_os = "macos") {
            names.flat_map(|name| in_applications(name)).collect()
        } else {
            names.map(PathBuf::from).collect()
        }
    }

    pub fn policies(&self) -> &'static str {
        self.policies[SYSTEM]
    }

    pub fn is_installed(&self) -> bool {
        self.data_dir().is_some_and(|dir| dir.exists())
            || self.programs().iter().any(|program| which::which(program).is_ok())
    }

    /// The sandbox that this browser is installed in, which keeps it from starting a native host.
    pub fn confinement(&self) -> Option<&'static str> {
        let home = dirs::home_dir().filter(|_| cfg!(target_os = "linux") && !self.flatpak.is_empty())?;
        let snap = home.join("snap").join(self.name).exists() || PathBuf::from("/snap/bin").join(self.name).exists();
        if snap {
            Some("snap")
        } else if home.join(".var/app").join(self.flatpak).exists() {
            Some("Flatpak")
        } else {
            None
        }
    }
}

fn in_applications(name: &str) -> impl Iterator<Item = PathBuf> {
    let roots = [Some(PathBuf::from("/")), dirs::home_dir()].into_iter().flatten();
    roots.map(move |root| root.join(format!("Applications/{name}.app/Contents/MacOS/{name}")))
}

/// Programs that can run a managed profile, the best first.
pub fn programs() -> Vec<PathBuf> {
    let mut browsers: Vec<_> = BROWSERS.iter().collect();
    browsers.sort_by_key(|browser| browser.confinement().is_some());
    let testing = in_applications(TESTING_BUNDLE).filter(|_| cfg!(target_os = "macos"));
    testing.chain(browsers.into_iter().flat_map(KnownBrowser::programs)).collect()
}

/// macOS can't tell a managed browser from the owner's if both run from one bundle.
pub fn bundle_warning(program: &Path) -> Option<String> {
    (cfg!(target_os = "macos") && !program.ends_with(TESTING_BUNDLE)).then(|| {
        format!("while a managed profile runs, it may get the links and Dock clicks that are meant for {}. `tabwarden quit` ends it. To avoid that, put {TESTING_BUNDLE} in /Applications.", program.file_name().unwrap_or_default().display())
    })
}

/// The user data folder in which this program looks for native hosts, if `--user-data-dir` doesn't move it.
pub fn fixed_host_dir(program: &Path) -> Option<PathBuf> {
    let name = program.file_name().filter(|_| cfg!(unix))?.to_string_lossy().to_lowercase();
    BROWSERS.iter().find(|browser| browser.name == "brave" && name.starts_with(browser.name))?.host_dirs().pop()
}

/// A warning for each browser whose sandbox keeps it from starting the host.
pub fn confined_browsers() -> impl Iterator<Item = String> {
    BROWSERS.iter().filter_map(|browser| {
        let (name, sandbox) = (browser.name, browser.confinement()?);
        Some(format!("{name} is installed as a {sandbox}, whose confinement keeps it from starting Tabwarden's host. Install it from a .deb or .rpm package."))
    })
}
