#!/bin/sh
# Installs the optional packages that the library, the examples and the tests can use. It needs Debian or Ubuntu.
set -eu

packages="g++ pkg-config libopenblas-dev ocl-icd-opencl-dev pocl-opencl-icd libpetsc-real-dev
  libze-dev libze1 intel-opencl-icd llvm-spirv-15 clang-15 spirv-tools libamdhip64-dev"

apt-get update -qq
apt-get install -y -qq --no-install-recommends $packages
