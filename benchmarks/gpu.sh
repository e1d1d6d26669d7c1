#!/bin/sh
# gpu.sh FOLDER: makes the GPU tables of docs/performance.md, a file each, and compares them with libCEED's figures for an H100.
set -eu
[ $# = 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
make -s build/bakeoff build/square build/workloads
export CEED_JIT_ERROR_ON_FAILURE=true
bp=bp1,bp2,bp3,bp4,bp5,bp6

{
  build/bakeoff /gpu/cuda $bp,geom 1-8 1e7
  build/bakeoff /gpu/cuda solid,tet,curl 1-4 1e7
  build/bakeoff /gpu/cuda bp3,solid,tet,curl 1-4 1e6 diagonal
  build/bakeoff /gpu/cuda bp3,solid,tet,curl 1-2 1e6 matrix
} >"$out/cuda.tsv"
{
  build/workloads /gpu/cuda all 1-4 1e7
  build/workloads /gpu/cuda hexsolid,tetsolid,maxwell,points 1-3 1e6 diagonal
} >"$out/workloads.tsv"
build/workloads /gpu/cuda stokes 1-3 1e6 diagonal >"$out/stokes-diagonal.tsv"
for numbering in lattice blocked; do build/bakeoff /gpu/cuda $bp 4-4 1e7 $numbering >"$out/$numbering.tsv"; done
build/bakeoff /gpu/cuda bp1,bp3,bp6 4-4 1e8 >"$out/large.tsv"
build/bakeoff /gpu/cuda/shared $bp 1-8 1e7 >"$out/deterministic.tsv"
build/bakeoff /gpu/opencl $bp 1-8 1e7 >"$out/opencl.tsv"
cache=$(mktemp -d)
for state in cold warm; do SUMFACT_CACHE_DIR=$cache build/bakeoff /gpu/cuda bp3,bp4 1-8 5e4 >"$out/small-$state.tsv"; done
SUMFACT_CACHE_DIR=$cache build/bakeoff /gpu/cuda curl 1-4 5e3 >"$out/curl-cold.tsv"
rm -rf "$cache"
build/square /gpu/cuda 1e7 >"$out/square.tsv"

for table in workloads cuda deterministic opencl small-warm; do
  echo "== $table"
  python3 benchmarks/compare.py "$out/$table.tsv" benchmarks/libceed-h100.tsv benchmarks/libceed-workloads-h100.tsv
done
