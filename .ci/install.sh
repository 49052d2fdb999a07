# Installs tools for the scripts that source this file from the root of the checkout.

# Installs those of the given Debian packages that are missing.
install_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local as_root
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -qq --yes --no-install-recommends "$@"
}

# Makes `cargo` and `rustc` the oldest Rust that the workspace names, with the given targets.
use_oldest_rust() {
    local oldest target
    oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

    if command -v micromamba >/dev/null; then
        local prefix=$PWD/target/rust-$oldest
        local options=(--yes --quiet --prefix "$prefix" --channel conda-forge)
        [[ -x $prefix/bin/cargo ]] || micromamba create "${options[@]}" "rust=$oldest"
        for target in "$@"; do
            [[ -d $prefix/lib/rustlib/$target ]] ||
                micromamba install "${options[@]}" "rust-std-$target=$oldest"
        done
        export PATH=$prefix/bin:$PATH
    else
        rustup toolchain install "$oldest" --profile minimal "${@/#/--target=}"
        export RUSTUP_TOOLCHAIN=$oldest
    fi
}
