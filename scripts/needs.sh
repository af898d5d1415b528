# shellcheck shell=bash
# Shared by the other scripts: gets what is missing, saying so, and asking first if a person is at the terminal.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
WASM_TARGET=wasm32-unknown-unknown
[ ! -d "$tools/rust/bin" ] || PATH=$tools/rust/bin:$PATH
PATH=$PATH:$tools/llama/bin

have() { hash "$@" 2>/dev/null; }

die() {
  echo "tabwarden: $*" >&2
  exit 69
}

# announce WHAT HOW
announce() {
  echo "tabwarden: missing: $1. To get it: $2" >&2
  if [ -t 0 ] && [ -t 2 ] && [ -z "${CI:-}" ]; then
    read -r -p "Do that now? [Y/n] " answer
    case $answer in [nN]*) die "$1 is needed to go on." ;; esac
  fi
}

# system_package WHAT DEBIAN_PACKAGE...
system_package() {
  local what=$1 admin=
  shift
  have apt-get || die "$what is missing. Install it (on Debian: $*), then run this again."
  [ "$(id -u)" = 0 ] || admin=sudo
  announce "$what" "${admin:+$admin }apt-get install $*"
  [ -n "${package_lists_updated:-}" ] || $admin apt-get update -qq </dev/null >&2
  package_lists_updated=yes
  $admin env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" </dev/null >/dev/null
}

# conda_package WHAT FOLDER PACKAGE...
conda_package() {
  have micromamba || die "$1 is missing. Install it, or micromamba, then run this again."
  announce "$1" "micromamba, from conda-forge, into $tools/$2"
  micromamba create -q -y -p "$tools/$2" -c conda-forge "${@:3}" </dev/null >&2
}

has_target() { have rustc && [ -d "$(rustc --print target-libdir --target "$1" 2>/dev/null)" ]; }

need_rust() {
  have cc || system_package "A C compiler" build-essential
  has_target $WASM_TARGET && return
  if have rustup; then
    announce "Rust's wasm32 target" "rustup target add $WASM_TARGET"
    rustup target add $WASM_TARGET >&2 && return
  fi
  conda_package "Rust with the $WASM_TARGET target (https://rustup.rs)" rust rust=1.96 "rust-std-$WASM_TARGET=1.96"
  PATH=$tools/rust/bin:$PATH
}

need_browser() {
  [ -z "${TABWARDEN_BROWSER:-}" ] || return 0
  for browser in google-chrome google-chrome-stable chromium chromium-browser microsoft-edge brave-browser vivaldi; do
    have $browser && return
  done
  # Elsewhere browsers aren't on PATH, and the binary knows where to look.
  [ "$(uname)" != Linux ] || system_package Chromium chromium
}

need_chromium() {
  [ -n "${TABWARDEN_BROWSER:-}" ] || have chromium || system_package Chromium chromium
}

need_desktop() {
  have Xvfb xdotool openbox || system_package "A virtual desktop" xvfb xdotool openbox
}

need_test_tools() {
  need_rust
  need_chromium
  [ ! -d /usr/lib/chromium ] || [ -e /usr/lib/chromium/locales/pt-BR.pak ] || system_package "Chromium's translations" chromium-l10n
  have shellcheck zip openssl || system_package "ShellCheck, zip and OpenSSL" shellcheck zip openssl
  need_desktop
  have gnome-keyring-daemon dbus-daemon dbus-send pass || system_package "Two stores for secrets" gnome-keyring dbus-daemon dbus-bin pass
  need_node
  need_npm_packages "$root"
  python3 -m pip --version >/dev/null 2>&1 || system_package "Python with pip" python3-pip
  if ! { cargo clippy --version && cargo fmt --version && [ -d "$(rustc --print sysroot)/share/doc/rust/html" ]; } >/dev/null 2>&1; then
    announce "Clippy, rustfmt or Rust's documentation" "rustup component add clippy rustfmt rust-docs"
    rustup component add clippy rustfmt rust-docs >&2
  fi
  if ! cmp -s "$root/tests/requirements.txt" "$tools/python/requirements.txt"; then
    announce "Django, Datasette, MiniWoB++ and Ruff" "pip install, into $tools/python"
    python3 -m pip install -q --upgrade --no-deps --target "$tools/python" -r "$root/tests/requirements.txt" >&2
    cp "$root/tests/requirements.txt" "$tools/python/"
  fi
}

need_local_model() {
  have llama-server || conda_package "llama.cpp's server" llama 'llama.cpp=9222=cpu*'
  [ ! -e "$tools/model.gguf" ] || return 0
  announce "A small language model" "pip install its converter, and download 270 MB from Hugging Face, into $tools"
  python3 -m pip install -q --upgrade --target "$tools/convert" gguf==0.19.0 safetensors==0.8.0 huggingface_hub==2.8.0 >&2
  PYTHONPATH=$tools/convert python3 "$root/tests/support/to_gguf.py" "$tools/model.part" >&2
  mv "$tools/model.part" "$tools/model.gguf"
}

need_agents() {
  have curl || system_package curl curl
  need_npm_packages "$root/tests/agents"
}

need_zig() {
  PATH=$tools/zig/bin:$PATH
  [ ! -x "$tools/zig/bin/cargo-zigbuild" ] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || system_package "Python's venv" python3-venv
  announce "Zig, which links for older systems" "pip install, into $tools/zig"
  python3 -m venv "$tools/zig"
  "$tools/zig/bin/pip" install -q cargo-zigbuild==0.24.1 ziglang==0.17.1 >&2
}

# The benchmark's peers need a newer Node than the tests do.
need_peers() {
  PATH=$tools/node/bin:$PATH
  [ "$(node -p 'parseInt(process.versions.node)')" -ge 24 ] || conda_package "Node.js 24 or later" node 'nodejs>=24'
  hash -r
  need_npm_packages "$root/bench/peers"
}

# Debian's packages are only unpacked, since installing them would start a web server for the whole machine.
need_trial_applications() {
  local lists=$root/bench/trial into=$tools/trial archive
  php -r 'exit((int) !!array_diff(["gd", "intl", "mbstring", "pdo_sqlite", "xml"], get_loaded_extensions()));' 2>/dev/null ||
    system_package PHP php-cli php-gd php-intl php-mbstring php-sqlite3 php-xml
  if ! cmp -s "$lists/debian.txt" "$into/debian/debian.txt"; then
    have apt-get || die "MediaWiki and Roundcube come from Debian's packages, so the trial needs apt-get."
    announce "MediaWiki and Roundcube" "apt-get download, into $into/debian"
    rm -rf "$into/debian" && mkdir -p "$into/debian"
    (cd "$into/debian" && xargs apt-get download -qq <"$lists/debian.txt" >&2)
    for archive in "$into"/debian/*.deb; do dpkg -x "$archive" "$into/debian" && rm "$archive"; done
    cp "$lists/debian.txt" "$into/debian/"
  fi
  cmp -s "$lists/requirements.txt" "$into/python/requirements.txt" && return
  python3 -c 'import ensurepip' 2>/dev/null || system_package "Python's venv" python3-venv
  announce "Datasette, Django, MLflow and an IMAP server" "pip install, into $into/python"
  python3 -m venv "$into/python"
  "$into/python/bin/pip" install -q -r "$lists/requirements.txt" >&2
  cp "$lists/requirements.txt" "$into/python/"
}

need_node() {
  have node || system_package Node.js nodejs
}

need_npm_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  have npm || system_package npm npm
  announce "Something in $1/package.json" "npm ci"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2 && cp package-lock.json node_modules/.installed)
}

build() {
  binary=${CARGO_TARGET_DIR:-$root/target}/release/tabwarden
  [ -x "$binary" ] || echo "tabwarden: building; the first time takes a few minutes." >&2
  cargo build --quiet --locked --release --manifest-path "$root/Cargo.toml" --package tabwarden </dev/null >&2
}
