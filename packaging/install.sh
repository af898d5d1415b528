#!/bin/sh
# Puts Tabwarden in ~/.local/bin, and runs `tabwarden install` with this script's arguments.
# It takes the archive that lies beside it, or else downloads it. TABWARDEN_DOWNLOADS names another address.
set -eu

version=@VERSION@
downloads=${TABWARDEN_DOWNLOADS:-@DOWNLOADS@}

die() {
  echo "tabwarden: $*" >&2
  exit 69
}

have() { command -v "$1" >/dev/null; }

platform() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=darwin ;;
    *) die "this script is for Linux and macOS. On Windows, run install.ps1." ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) echo "$system-x64" ;;
    aarch64 | arm64) echo "$system-arm64" ;;
    *) die "there is no binary for $(uname -m). Build Tabwarden from its source." ;;
  esac
}

download() {
  [ -n "$downloads" ] || die "$name.tar.gz is not beside this script."
  if have curl; then curl -fsSL -o "$stage/$1" "$downloads/$1"; else wget -q -O "$stage/$1" "$downloads/$1"; fi ||
    die "$downloads/$1 could not be downloaded."
}

digest() { if have sha256sum; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1; }

# A function, so that a download of this script that breaks off runs nothing.
main() {
  name=tabwarden-$version-$(platform)
  bin=$HOME/.local/bin
  mkdir -p "$bin"
  # Not in /tmp, where programs may be forbidden, and from where a move would not be atomic.
  stage=$(mktemp -d "$bin/.tabwarden.XXXXXX")
  trap 'rm -rf "$stage"' EXIT
  trap 'exit 130' INT TERM
  from=$(dirname -- "$0")
  if [ ! -f "$0" ] || [ ! -f "$from/$name.tar.gz" ]; then
    download SHA256SUMS
    download "$name.tar.gz"
    from=$stage
  fi
  grep -qxF "$(digest <"$from/$name.tar.gz")  $name.tar.gz" "$from/SHA256SUMS" ||
    die "$name.tar.gz doesn't match SHA256SUMS. Nothing was installed."
  tar -xzof "$from/$name.tar.gz" -C "$stage" "$name/tabwarden"
  "$stage/$name/tabwarden" --version >/dev/null || die "the binary doesn't run here. On Linux it needs glibc 2.17 or later."
  mv -f "$stage/$name/tabwarden" "$bin/"
  rm -rf "$stage"
  echo "Installed $bin/tabwarden" >&2
  # Piped into a shell, this script has its own text for input, and the questions need the terminal.
  if [ ! -t 0 ] && [ -t 1 ]; then exec "$bin/tabwarden" install "$@" <&1; fi
  exec "$bin/tabwarden" install "$@"
}

main "$@"
