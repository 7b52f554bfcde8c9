#!/bin/sh
# Installs hookkit for the current user, from this checkout or from a release archive.
#
# Everything is in functions and the last line starts them, so a copy that was cut off does nothing.

set -eu

usage() {
    cat <<'END'
Usage: install.sh [--archive FILE [--sha256 SUM]] [--prefix DIR] [--init REPO]

Builds hookkit from the checkout that holds this script, which needs Rust and a
C compiler, or takes it from a release archive. It needs no root.

  --archive FILE  Install from this archive, once its checksum is verified
  --sha256 SUM    The archive's checksum [default: read from FILE.sha256]
  --prefix DIR    Install into DIR/bin and DIR/share/man [default: ~/.local]
  --init REPO     Then run `hookkit init` in REPO, passing on any of --yes,
                  --local, --user and --require
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit "${2:-1}"
}

has() {
    command -v "$1" >/dev/null 2>&1
}

read_options() {
    archive='' expected_sum='' prefix='' repository='' init_flags=''
    while [ $# -gt 0 ]; do
        case $1 in
        --archive | --sha256 | --prefix | --init)
            [ -n "${2:-}" ] || fail "$1 needs a value" 2
            case $1 in
            --archive) archive=$2 ;;
            --sha256) expected_sum=$2 ;;
            --prefix) prefix=$2 ;;
            --init) repository=$2 ;;
            esac
            shift
            ;;
        --yes | --local | --user | --require) init_flags="$init_flags $1" ;;
        -h | --help) usage && exit ;;
        *) fail "unknown option $1; see --help" 2 ;;
        esac
        shift
    done
    prefix=${prefix:-$HOME/.local}
    [ -z "$init_flags" ] || [ -n "$repository" ] || fail "${init_flags# } needs --init REPO" 2
    [ -z "$expected_sum" ] || [ -n "$archive" ] || fail '--sha256 needs --archive FILE' 2
    [ -z "$repository" ] || [ -d "$repository" ] || fail "$repository is not a folder"
}

# Whether an empty program builds with these flags.
rustc_takes() {
    echo 'fn main() {}' | (cd -- "$checkout" && rustc "$@" -o "$scratch/trial" - 2>/dev/null)
}

# The guard starts before every tool call, and starts fastest with nothing to load or relocate.
# docs/performance.md says what each flag is worth.
# shellcheck disable=SC2086 # The flags are fixed words.
choose_flags() {
    static='-C target-feature=+crt-static -C relocation-model=static'
    compact='-C llvm-args=-inline-threshold=15 -C llvm-args=-enable-machine-outliner=always'
    layout='-C link-arg=-Tlink/layout.ld'
    # Two grammars switch optimisation off, which doubles the size of their lexers.
    lexers='-Dts_lex(...)=__attribute__((optimize("Os")))ts_lex(__VA_ARGS__)'
    rustc_takes $compact || compact=''
    case $host in *-linux-gnu*) ;; *) static='' layout='' && return ;; esac
    if ! rustc_takes $static; then
        echo 'There is no static C library here, so hookkit is linked dynamically.' >&2
        static=''
    fi
    rustc_takes $static $layout || layout=''
    ! rustc_takes $static -C link-arg=-Wl,--icf=all || layout="$layout -C link-arg=-Wl,--icf=all"
}

build() {
    checkout=$(dirname -- "$0")
    grep -qs '^name = "hookkit"' "$checkout/Cargo.toml" ||
        fail 'this script is not in a checkout of hookkit; pass --archive FILE'
    has cargo || fail 'cargo is not on PATH; install Rust, or pass --archive FILE'
    host=$(rustc -vV | sed -n 's/^host: //p')
    target_dir=${CARGO_TARGET_DIR:-$checkout/target}
    choose_flags
    # With --target, the flags leave out procedural macros, which cannot be static.
    # shellcheck disable=SC2086
    CFLAGS="${CFLAGS:-} $lexers" RUSTFLAGS="${RUSTFLAGS:-} $static" \
        cargo rustc --release --locked --bin hookkit \
        --manifest-path "$checkout/Cargo.toml" --target "$host" --target-dir "$target_dir" \
        -- $compact $layout
    program=$target_dir/$host/release/hookkit
    manual=$checkout/docs/hookkit.1
}

unpack() {
    # What is verified is the very copy that is unpacked.
    cp -- "$archive" "$scratch/archive" || fail "cannot read $archive"
    if [ -z "$expected_sum" ]; then
        [ -f "$archive.sha256" ] || fail "$archive.sha256 is missing; fetch it, or pass --sha256"
        expected_sum=$(awk '{ print $1; exit }' <"$archive.sha256")
    fi
    if has sha256sum; then
        sum=$(sha256sum <"$scratch/archive")
    else
        sum=$(shasum -a 256 <"$scratch/archive")
    fi
    [ "${sum%% *}" = "$(printf %s "$expected_sum" | tr A-F a-f | tr -d '\r')" ] ||
        fail "the checksum of $archive is wrong, so nothing was installed"
    tar -xzf "$scratch/archive" -C "$scratch" --strip-components 1
    program=$scratch/hookkit
    manual=$scratch/hookkit.1
}

# Copies $1 beside its place $2 with mode $3. A rename then swaps it in whole.
stage() {
    mkdir -p -- "$(dirname -- "$2")"
    draft=$2.new.$$
    cp -- "$1" "$draft"
    chmod -- "$3" "$draft"
}

put_in_place() {
    installed=$prefix/bin/hookkit
    stage "$program" "$installed" 755
    version=$("$draft" --version) || fail 'this build of hookkit does not run on this machine'
    mv -f -- "$draft" "$installed"
    stage "$manual" "$prefix/share/man/man1/hookkit.1" 644
    mv -f -- "$draft" "$prefix/share/man/man1/hookkit.1"
    printf 'Installed %s as %s\n' "$version" "$installed"
    case :$PATH: in
    *:"$prefix/bin":*) ;;
    *) printf 'Add %s to your PATH to run it by name.\n' "$prefix/bin" ;;
    esac
}

main() {
    read_options "$@"
    scratch=$(mktemp -d) draft=''
    trap 'rm -rf -- "$scratch" ${draft:+"$draft"}' EXIT
    trap 'exit 1' HUP INT TERM
    if [ -n "$archive" ]; then unpack; else build; fi
    put_in_place
    if [ -n "$repository" ]; then
        echo
        # shellcheck disable=SC2086 # The flags are fixed words.
        "$installed" -C "$repository" init $init_flags
    else
        echo "Next, run 'hookkit init' in a repository, or 'hookkit doctor --fix' to upgrade one."
    fi
}

{ main "$@"; }
