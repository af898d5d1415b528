# Shared by the other scripts: gets what is missing, saying so, and asking first if a person is at the terminal.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
WASM_TARGET=wasm32-unknown-unknown
[ ! -d "$tools/rust/bin" ] || PATH=$tools/rust/bin:$PATH

have() { command -v "$1" >/dev/null 2>&1; }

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

has_target() { have rustc && [ -d "$(rustc --print target-libdir --target "$1" 2>/dev/null)" ]; }

need_rust() {
  have cc || system_package "A C compiler" build-essential
  has_target $WASM_TARGET && return
  if have rustup; then
    announce "Rust's wasm32 target" "rustup target add $WASM_TARGET"
    rustup target add $WASM_TARGET >&2 && return
  fi
  have micromamba || die "Rust with the $WASM_TARGET target is needed. Install it from https://rustup.rs."
  announce "Rust with its wasm32 target" "micromamba, from conda-forge, into $tools/rust"
  micromamba create -q -y -p "$tools/rust" -c conda-forge rust=1.96 "rust-std-$WASM_TARGET=1.96" </dev/null >&2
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

need_test_tools() {
  need_rust
  [ -n "${TABWARDEN_BROWSER:-}" ] || have chromium || system_package Chromium chromium
  [ ! -d /usr/lib/chromium ] || [ -e /usr/lib/chromium/locales/pt-BR.pak ] || system_package "Chromium's translations" chromium-l10n
  have Xvfb && have xdotool && have openbox || system_package "A virtual desktop" xvfb xdotool openbox
  have npm || system_package Node.js nodejs npm
  python3 -m pip --version >/dev/null 2>&1 || system_package "Python with pip" python3-pip
  if ! { cargo clippy --version && cargo fmt --version && [ -d "$(rustc --print sysroot)/share/doc/rust/html" ]; } >/dev/null 2>&1; then
    announce "Clippy, rustfmt or Rust's documentation" "rustup component add clippy rustfmt rust-docs"
    rustup component add clippy rustfmt rust-docs >&2
  fi
  need_npm_packages "$root"
  if ! cmp -s "$root/tests/requirements.txt" "$tools/python/requirements.txt"; then
    announce "Django and MiniWoB++" "pip install, into $tools/python"
    python3 -m pip install -q --upgrade --no-deps --target "$tools/python" -r "$root/tests/requirements.txt" >&2
    cp "$root/tests/requirements.txt" "$tools/python/"
  fi
}

need_npm_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  announce "Something in $1/package.json" "npm ci"
  (cd "$1" && npm ci --no-audit --no-fund --loglevel=error >&2 && cp package-lock.json node_modules/.installed)
}

build() {
  binary=${CARGO_TARGET_DIR:-$root/target}/release/tabwarden
  [ -x "$binary" ] || echo "tabwarden: building; the first time takes a few minutes." >&2
  cargo build --quiet --locked --release --manifest-path "$root/Cargo.toml" --package tabwarden </dev/null >&2
}
