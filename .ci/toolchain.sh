# Sourced by installs and targets. Puts the minimum Rust version first on PATH, with the standard
# libraries of the other targets, and installs it with micromamba if it is not there yet.
#
#   PERCEPTRA_TOOLCHAIN  the toolchain's folder; by default, one in the user's cache
#   CARGO_TARGET_DIR     builds go in its subfolder `checks`

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }
fail() { echo "error: $*" >&2; exit 1; }

version=$(sed -n 's/^rust-version = "\(.*\)"$/\1.0/p' Cargo.toml)
toolchain=${PERCEPTRA_TOOLCHAIN:-${XDG_CACHE_HOME:-$HOME/.cache}/perceptra/rust-$version}
packages=(rust rust-src rust-std-aarch64-unknown-linux-gnu rust-std-wasm32-unknown-unknown)
for package in "${packages[@]}"; do
    compgen -G "$toolchain/conda-meta/$package-$version-*.json" >/dev/null && continue
    command -v micromamba >/dev/null || fail "installing Rust $version needs micromamba"
    step "Install Rust $version in $toolchain"
    # `create` would replace an environment that is already there.
    [[ -d $toolchain/conda-meta ]] && action=install || action=create
    micromamba $action --yes --quiet --prefix "$toolchain" --override-channels \
        --channel conda-forge "${packages[@]/%/=$version}"
    break
done
export PATH=$toolchain/bin:$PATH
[[ $(rustc --version) == "rustc $version "* ]] || fail "$toolchain does not hold Rust $version"

CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/checks")
export CARGO_TARGET_DIR CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
# These would replace the flags in checks/.cargo/config.toml, or the compiler.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS RUSTC
