#!/bin/bash
# The tests that compile for CUDA, with each NVRTC that `make deps` installs. CUDA_HOME alone leads to it.
. tests/harness/harness.sh

compiles_with_nvrtc() {
  CUDA_HOME=$home LD_LIBRARY_PATH= LD_DEBUG=files LD_DEBUG_OUTPUT=$scratch/$release "$BUILD/tests/jit" --once for_cuda
  [ "$release" = 11.8.89 ] || CUDA_HOME=$home LD_LIBRARY_PATH= "$BUILD/tests/jit" --once from_nvrtc_12
  grep -h "calling init: $home/lib/libnvrtc-builtins" "$scratch/$release".*
}

for release in 11.8.89 12.0.76 13.5.79; do
  home=${NVRTC_FOLDER:-$PWD/.deps/nvrtc}/$release name=compiles_with_nvrtc_$release
  if "$BUILD/tests/jit" --once an_nvrtc_error | grep -q "^skip.*toolkit"; then
    echo "skip jit/$name: it needs the CUDA toolkit"
  elif [ -e "$home/lib" ]; then
    check "$name" compiles_with_nvrtc
  else
    skip_missing "$name" "NVRTC $release"
  fi
done
