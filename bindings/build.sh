#!/usr/bin/env bash
# Builds packages into dist/: those that are named, or else all three.
#   js       the npm package
#   python   the wheel
#   command  this platform's npm package of the command, in the cargo profile $EMITGATE_PROFILE or else release
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p dist

build_js() (
  local version target=wasm32-unknown-unknown tools="${XDG_CACHE_HOME:-$HOME/.cache}/emitgate/tools"
  version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' bindings/js/Cargo.toml)
  PATH="$tools/bin:$PATH"
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    cargo install --quiet --locked --debug --force --root "$tools" --bin wasm-bindgen wasm-bindgen-cli --version "$version"
  fi
  [ -d "$(rustc --print target-libdir --target $target)" ] || rustup target add $target

  # In one run, the three modules share one build of the library. Each then keeps only what it calls.
  # LLVM inlines large functions on a mere `#[inline]`, even when it optimises for size. A bound below this one costs speed.
  CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C llvm-args=--inlinehint-threshold=100" \
    cargo build --locked --package 'emitgate-js*' --profile wasm --target $target --target-dir target/js
  bind() {
    wasm-bindgen --target web --omit-default-module-path --out-dir bindings/js/wasm --out-name "$2" "target/js/$target/wasm/$1.wasm"
  }
  rm -rf bindings/js/wasm
  bind emitgate_js emitgate
  bind emitgate_js_engine engine
  bind emitgate_js_tools tools

  cd bindings/js
  [ -d node_modules/binaryen ] || npm ci --silent
  node build.js
  node pack.js
)

build_python() {
  python3 -m pip wheel --quiet --no-deps --wheel-dir dist ./bindings/python
}

build_command() {
  local profile=${EMITGATE_PROFILE:-release} ending=""
  case $OSTYPE in msys* | cygwin*) ending=.exe ;; esac
  cargo build --locked --package emitgate --bin emitgate --profile "$profile"
  [ "$profile" != dev ] || profile=debug
  node bindings/js/pack.js "${CARGO_TARGET_DIR:-target}/$profile/emitgate$ending"
}

[ $# -gt 0 ] || set -- js python command
for package in "$@"; do
  case $package in
    js | python | command) "build_$package" ;;
    *) echo "usage: $0 [js] [python] [command]" >&2; exit 2 ;;
  esac
done
