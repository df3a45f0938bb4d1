#!/usr/bin/env bash
# Builds the wheel and the npm tarball into dist/. With "js" or "python", builds just that one.
set -euo pipefail
cd "$(dirname "$0")/.."
cache="${XDG_CACHE_HOME:-$HOME/.cache}/emitgate"
mkdir -p dist "$cache"

js() (
  local bindgen target=wasm32-unknown-unknown
  bindgen=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' bindings/js/Cargo.toml)
  PATH="$cache/tools/bin:$PATH"
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $bindgen" ]; then
    cargo install --quiet --locked --debug --force --root "$cache/tools" --bin wasm-bindgen wasm-bindgen-cli --version "$bindgen"
  fi
  [ -d "$(rustc --print target-libdir --target $target)" ] || rustup target add $target
  CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128" \
    cargo build --locked --package emitgate-js --profile wasm --target $target --target-dir target/js
  wasm-bindgen --target web --omit-default-module-path --remove-name-section --out-name emitgate --out-dir bindings/js/wasm target/js/$target/wasm/emitgate_js.wasm
  cd bindings/js
  [ -d node_modules ] || npm ci --silent
  node build.js
  cp ../../LICENSE-* .
  cp ../../docs/javascript.md README.md
  npm pack --silent --pack-destination ../../dist
)

python() {
  python3 -m pip wheel --quiet --no-deps --wheel-dir dist ./bindings/python
}

for package in ${1:-js python}; do "$package"; done
