# Finds which system packages are missing, and installs them or says how to. Sourced by common.sh.
# shellcheck disable=SC2034  # the lists are for the scripts that source this

# Each row: a library or program, its Debian package, its conda-forge package if it has one.
HEADLESS_NEEDS="
libEGL.so.1 libegl1 libegl
libGL.so.1 libgl1 libgl
gl-driver libgl1-mesa-dri mesalib
egl-driver libegl-mesa0 mesalib"
WINDOW_NEEDS="
libX11.so.6 libx11-6 xorg-libx11
libXext.so.6 libxext6 xorg-libxext
libXcursor.so.1 libxcursor1 xorg-libxcursor
libXi.so.6 libxi6 xorg-libxi
libXinerama.so.1 libxinerama1 xorg-libxinerama
libXrandr.so.2 libxrandr2 xorg-libxrandr"
TEST_NEEDS="
Xvfb xvfb
chromium chromium
xdotool xdotool xdotool"
VENV_NEEDS="
ensurepip python3-venv python=3.12"

# Libraries are looked for as the loader would, so that drivers from outside the package manager count.
list_libraries() {
    PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null || true
    local folder IFS=:
    for folder in ${LD_LIBRARY_PATH:-}; do
        ls "$folder" 2>/dev/null || true
    done
}

is_present() {
    local need=$1 libraries=$2
    case $need in
        gl-driver) [[ $libraries =~ libgallium|libEGL_nvidia ]] || compgen -G "/usr/lib*/dri/*_dri.so" ||
            compgen -G "/usr/lib/*/dri/*_dri.so" ;;
        egl-driver) [[ $libraries == *libEGL_* ]] ;;
        ensurepip) "$PYTHON" -c "import ensurepip" ;;
        lib*) [[ $libraries == *"$need"* ]] ;;
        *) command -v "$need" ;;
    esac >/dev/null 2>&1
}

apt_install() {
    local -x DEBIAN_FRONTEND=noninteractive
    local apt=(apt-get -qq -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0)
    # An interrupted run leaves dpkg half done, and apt refuses to go on until that is finished.
    dpkg --configure -a || "${apt[@]}" install -y --fix-broken || true
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "$@"
}

explain_install() {
    local debian=$1 conda=$2
    cat >&2 <<END
rigscope: some system packages are missing. On Debian or Ubuntu, install them with:

    sudo apt-get update && sudo apt-get install -y --no-install-recommends$debian

Or without root, with micromamba (mamba and conda take the same arguments):

    micromamba create -y -p ~/rigscope-system -c conda-forge$conda
    export PATH=~/rigscope-system/bin:\$PATH LD_LIBRARY_PATH=~/rigscope-system/lib
    export __EGL_VENDOR_LIBRARY_DIRS=~/rigscope-system/share/glvnd/egl_vendor.d

END
    [[ $debian != *xvfb* ]] || printf 'Xvfb needs root; the window tests are skipped without it.\n\n' >&2
    [[ $debian != *chromium* ]] || printf 'Chromium needs root; the browser tests are skipped without it.\n\n' >&2
}

# Takes rows of needs. Fails if some are still missing afterwards.
ensure_system() {
    [[ $(uname -s) == Linux ]] || return 0
    local libraries need debian conda missing="" all_conda=""
    libraries=$(list_libraries)
    while read -r need debian conda; do
        [[ -n $need ]] || continue
        # `micromamba create` replaces its folder, so it is given everything, missing or not.
        [[ -z $conda || "$all_conda " == *" $conda "* ]] || all_conda+=" $conda"
        is_present "$need" "$libraries" || missing+=" $debian"
    done <<<"$1"
    [[ -n $missing ]] || return 0

    if [[ $(id -u) == 0 ]] && command -v apt-get >/dev/null; then
        say "installing system packages:$missing"
        # shellcheck disable=SC2086  # one word for each package
        apt_install $missing </dev/null >/dev/null && return 0
    fi
    explain_install "$missing" "$all_conda"
    return 1
}
