# The set-up that scripts/view and scripts/test share. They set ROOT, then source this file.
# Everything here writes to standard error, which leaves standard output to the command itself.

VENV=$ROOT/.venv
UNFINISHED=$VENV/rigscope-unfinished # exists from the start of an install to its end

# shellcheck source=scripts/system.sh
source "$ROOT/scripts/system.sh"

say() { printf 'rigscope: %s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 1
}

find_python() {
    local candidate
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            PYTHON=$candidate
            return
        fi
    done
    fail "Python 3.11 or newer was not found; install it, or set PYTHON to its path"
}

# An install is editable, so it goes out of date only when the checkout moves or its dependencies change.
fingerprint() { printf '%s %s\n' "$ROOT" "$(cksum <"$ROOT/pyproject.toml")"; }

is_installed() {
    local stamp=$VENV/rigscope-installed-$1
    [[ -x $VENV/bin/python && ! -e $UNFINISHED && -f $stamp && $(<"$stamp") == "$(fingerprint)" ]]
}

# Half an install cannot be trusted, and a moved environment's programs still name its old place.
venv_is_sound() {
    [[ ! -e $UNFINISHED ]] && "$VENV/bin/pip" --version >/dev/null 2>&1 && grep -qF "$VENV/" "$VENV/bin/pip"
}

create_venv() {
    say "making a virtual environment in $VENV"
    { rm -rf "$VENV" && mkdir "$VENV" && : >"$UNFINISHED"; } ||
        fail "cannot write to $ROOT; copy the project to a folder of your own"
    "$PYTHON" -m venv "$VENV" >/dev/null && return
    # Debian's Python lacks only ensurepip, which a pip outside the environment can stand in for.
    "$PYTHON" -m pip --python "$VENV/bin/python" install --quiet pip 2>/dev/null ||
        fail "$PYTHON cannot make a virtual environment; install python3-venv, then run this again"
}

install_project() {
    local kind=$1 extras=""
    [[ $kind == dev ]] && extras="[dev]"
    venv_is_sound || create_venv
    : >"$UNFINISHED"
    say "installing Python packages; this takes a minute, the first time only"
    (cd "$ROOT" && "$VENV/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".$extras") ||
        fail "pip could not install the project; check the network, then run this again"
    fingerprint | tee "$VENV/rigscope-installed-run" >"$VENV/rigscope-installed-$kind"
    rm "$UNFINISHED"
}

# set_up run|dev NEEDS. Missing system packages do not stop it: the summary and the tree need none.
set_up() {
    local kind=$1 needs=$2
    if is_installed "$kind"; then
        ensure_system "$needs" || true
        return
    fi
    (
        # A second run started meanwhile waits here, instead of taking this install for an interrupted one.
        if command -v flock >/dev/null; then flock 9 || true; fi
        find_python
        ensure_system "$needs$VENV_NEEDS" || true
        is_installed "$kind" || install_project "$kind"
    ) 9<"$ROOT/scripts/common.sh" >&2
}

# The extra that a file needs, if any. The extensions are those in viewer/loading/registry.py.
extra_for() {
    case $1 in
        *.[uU][sS][dD] | *.[uU][sS][dD][aAcCzZ]) echo usd ;;
        *.[sS][tT][eE][pP] | *.[sS][tT][pP]) echo cad ;;
    esac
}

# add_extras ARGUMENT... installs the extras that the files among them need. If that fails, rigscope says what to run.
add_extras() {
    local word extra tried=" "
    for word in "$@"; do
        extra=$(extra_for "$word")
        [[ -n $extra && $tried != *" $extra "* ]] || continue
        tried+="$extra "
        (
            if command -v flock >/dev/null; then flock 9 || true; fi
            if is_installed dev || is_installed "$extra"; then exit 0; fi
            say "installing the extra $extra for ${word##*/}; this takes a minute, the first time only"
            cd "$ROOT"
            if "$VENV/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".[$extra]"; then
                fingerprint >"$VENV/rigscope-installed-$extra"
            else
                say "pip could not install the extra $extra; check the network, then run this again"
            fi
        ) 9<"$ROOT/scripts/common.sh" >&2
    done
}
