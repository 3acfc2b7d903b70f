#!/usr/bin/env bash
# Finds or installs the programs that tests and benchmarks use. Source it; each function returns
# non-zero if its program cannot be had. What it installs from conda-forge goes in the user's cache.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/kelpline

# debian PACKAGE...: only where that needs no password.
debian() {
  command -v apt-get >/dev/null && [[ $(id -u) == 0 ]] || return 1
  echo "Installing $* with apt-get." >&2
  { apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@"; } >/dev/null </dev/null
}

# conda_forge FOLDER ARGUMENT...
conda_forge() {
  local folder=$1 client
  shift
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  echo "Installing into $folder from conda-forge." >&2
  rm -rf "$folder"
  "$client" create -q -y -p "$folder" --override-channels -c conda-forge "$@" >/dev/null </dev/null
}

# need_program COMMAND DEBIAN_PACKAGE CONDA_PACKAGE
need_program() {
  command -v "$1" >/dev/null && return
  if [[ ! -x $tools/$3/bin/$1 ]]; then
    debian "$2" && return
    conda_forge "$tools/$3" "$3" || return 1
  fi
  PATH=$PATH:$tools/$3/bin
}

# need_x86_program COMMAND CONDA_PACKAGE...: makes $tools/COMMAND run it. conda-forge has these for
# x86-64 Linux only, so other processors emulate them.
need_x86_program() {
  local wrapper=$tools/$1 folder=$tools/x86-64/${2/=/-} emulator="" packages=("${@:2}")
  [[ $(uname) == Linux ]] || return 1
  if [[ $(uname -m) != x86_64 ]]; then
    command -v qemu-x86_64-static >/dev/null || debian qemu-user-static || return 1
    emulator=$(printf "qemu-x86_64-static -L '%s'" "$folder/x86_64-conda-linux-gnu/sysroot")
    packages+=(sysroot_linux-64)
  fi
  if [[ ! -x $folder/bin/$1 ]]; then
    CONDA_SUBDIR=linux-64 CONDA_OVERRIDE_GLIBC=2.36 conda_forge "$folder" "${packages[@]}" || return 1
  fi
  printf '#!/bin/sh\nexec %s '\''%s'\'' "$@"\n' "$emulator" "$folder/bin/$1" >"$wrapper.$$"
  chmod +x "$wrapper.$$" && mv "$wrapper.$$" "$wrapper"
}

# need_tool COMMAND CONDA_PACKAGE: the same, on the PATH.
need_tool() {
  command -v "$1" >/dev/null && return
  need_x86_program "$1" "$2" && PATH=$PATH:$tools
}

# unpacked_debian PROGRAM_PATH PACKAGE...: puts the program's folder on the PATH. The packages are
# only unpacked: installing a server's package would start it on every address.
unpacked_debian() {
  local folder=$tools/$2-debian package
  if [[ ! -x $folder/$1 ]] && command -v apt-get >/dev/null; then
    mkdir -p "$folder"
    [[ $(id -u) != 0 ]] || apt-get -qq update
    for package in "${@:2}"; do
      (cd "$folder" && apt-get -qq download "$package" && dpkg-deb -x "$package"_*.deb . && rm ./*.deb) 2>/dev/null || true
    done
  fi
  [[ -x $folder/$1 ]] && PATH=$PATH:$folder/${1%/*}
}

need_prometheus() {
  command -v prometheus >/dev/null && command -v promtool >/dev/null && return
  # Newer releases have promtool in a package of its own.
  unpacked_debian usr/bin/promtool prometheus promtool && return
  need_tool prometheus prometheus && need_tool promtool prometheus
}

need_nginx() {
  command -v nginx >/dev/null && return
  unpacked_debian usr/sbin/nginx nginx && return
  # The package's bin/nginx is a script, which the emulator cannot run.
  need_tool nginx nginx && ln -sf ../sbin/nginx "$tools/x86-64/nginx/bin/nginx"
}

need_chromium() {
  command -v chromium >/dev/null && command -v chromedriver >/dev/null && return
  debian chromium chromium-driver
}

need_firefox() {
  command -v firefox-esr >/dev/null || debian firefox-esr
}

# Sets KELPLINE_POLARS_PYTHON to a Python with polars and deltalake. It is set even if there is
# none, so that the test that reads tables with them fails instead of being skipped.
need_polars() {
  [[ -z ${KELPLINE_POLARS_PYTHON:-} ]] || return 0
  export KELPLINE_POLARS_PYTHON=$tools/python3.12
  need_x86_program python3.12 polars=1.44 deltalake=1.5 python=3.12
}

# The same for KELPLINE_PYICEBERG_PYTHON, with pyiceberg and pyarrow.
need_pyiceberg() {
  [[ -z ${KELPLINE_PYICEBERG_PYTHON:-} ]] || return 0
  export KELPLINE_PYICEBERG_PYTHON=$tools/python3.13
  need_x86_program python3.13 pyiceberg=0.11 pyarrow python=3.13
}

# Sets KELPLINE_PYSPARK to a folder with PySpark 4.1 and py4j, for PYTHONPATH.
need_pyspark() {
  command -v python3 >/dev/null || debian python3 || return 1
  [[ -z ${KELPLINE_PYSPARK:-} ]] || return 0
  [[ -d $tools/pyspark/pyspark/jars ]] || conda_forge "$tools/pyspark" --no-deps pyspark=4.1 py4j || return 1
  export KELPLINE_PYSPARK=$tools/pyspark
}

need_seaweedfs() {
  if [[ -n ${KELPLINE_WEED:-} ]] || command -v weed >/dev/null; then
    return
  fi
  need_x86_program weed seaweedfs=4.18 && export KELPLINE_WEED=$tools/weed
}

# need_first_release CHECKOUT: sets KELPLINE_RELEASE to the distribution of release 0.1.0, which it
# builds once from that checkout's history.
need_first_release() {
  export KELPLINE_RELEASE=$tools/release-0.1.0
  [[ ! -d $KELPLINE_RELEASE ]] || return 0
  local source=$KELPLINE_RELEASE.partial
  echo "Building release 0.1.0 into $KELPLINE_RELEASE." >&2
  rm -rf "$source" && mkdir -p "$source" &&
    git -C "$1" archive d9e9842 | tar -x -C "$source" &&
    (cd "$source" && mvn -B -q -Dquick -Dmaven.test.skip -pl cli -am package) >&2 &&
    mv "$source/cli/target/kelpline" "$KELPLINE_RELEASE" &&
    rm -rf "$source"
}
