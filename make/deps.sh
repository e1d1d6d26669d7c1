#!/bin/sh
# deps.sh [PACKAGE...]: installs what the library, the examples and the tests can use, and any further Debian packages named.
# System packages need Debian or Ubuntu. The rest goes under .deps/ in the checkout.
set -eu

wanted="g++ gfortran cmake git pkg-config ccache python3-venv libopenblas-dev ocl-icd-opencl-dev pocl-opencl-icd libpetsc-real-dev
  libze-dev libze1 intel-opencl-icd llvm-spirv-15 clang-15 spirv-tools libamdhip64-dev $*"

apt_get() {
  if [ "$(id -u)" = 0 ]; then as_root=env; else as_root="sudo env"; fi
  $as_root DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

system_install() {
  absent=
  for package in $wanted; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || absent="$absent $package"
  done
  [ -n "$absent" ] || return 0
  apt_get update
  offered=
  for package in $absent; do
    if apt-cache policy "$package" | grep -q 'Candidate: [0-9]'; then
      offered="$offered $package"
    else
      echo "deps: this system offers no $package, so its tests will be skipped"
    fi
  done
  echo "deps: installing$offered"
  apt_get install -y --no-install-recommends $offered >/dev/null
}

python_install() {
  cmp -s python/requirements.txt .deps/python/requirements.txt && return
  echo "deps: installing python/requirements.txt in .deps/python"
  python3 -m venv .deps/python
  .deps/python/bin/python -m pip install --quiet --no-compile -r python/requirements.txt
  cp python/requirements.txt .deps/python
}

# conda_install FOLDER PACKAGE: for what Debian has in too old a release.
conda_install() {
  grep -qsxF "$2" ".deps/$1/installed" && return
  if command -v micromamba >/dev/null && micromamba create -q -y -p "$PWD/.deps/$1" -c conda-forge "$2"; then
    echo "$2" | tee ".deps/$1/installed" | sed 's/^/deps: installed /'
  else
    echo "deps: micromamba is absent or could not install $2, so its tests will be skipped"
  fi
}

# nvrtc_install PACKAGE RELEASE: .deps/nvrtc/RELEASE/lib gets NVRTC, so that the folder can serve as CUDA_HOME.
nvrtc_install() {
  folder=.deps/nvrtc/$2
  [ -e "$folder/lib" ] && return
  if .deps/python/bin/python -m pip install --quiet --no-deps --upgrade --target "$folder" "$1==$2"; then
    mv "$folder"/nvidia/*/lib "$folder"
    echo "deps: installed NVRTC $2"
  else
    echo "deps: pip could not install $1==$2, so its tests will be skipped"
  fi
}

if command -v apt-get >/dev/null; then
  system_install
else
  echo "deps: there is no apt-get here. Install the equivalents of:" $wanted
fi
python_install
# The Level Zero test driver needs a PoCL that takes SPIR-V, and gfx942 needs the hipRTC of ROCm 6.
conda_install pocl pocl-cpu=7.1
conda_install rocm hip-runtime-amd=6.3.3
# Debian's Level Zero loader is older than zeInitDrivers.
conda_install level-zero level-zero=1.33.1
# The ends of the range of NVRTC that we support, and the oldest release 12.
nvrtc_install nvidia-cuda-nvrtc-cu11 11.8.89
nvrtc_install nvidia-cuda-nvrtc-cu12 12.0.76
nvrtc_install nvidia-cuda-nvrtc 13.5.79
