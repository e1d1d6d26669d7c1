#!/bin/bash
# Times the tables of docs/performance-cpu.md: benchmarks/cpu.sh PEER_BAKEOFF OUTPUT_FOLDER [TABLE...]
# PEER_BAKEOFF is bakeoff.c built against the other library, with `workloads` beside it. Run `make build/bakeoff build/workloads` first.
# Each row of ours is timed right after the peer's. CORE pins both, so that several tables can run at once.
set -euo pipefail
tables="mass poisson collocated dense solid workloads avx2 assembly threads"
[ $# -ge 2 ] || { echo "usage: $0 PEER_BAKEOFF OUTPUT_FOLDER [TABLE...], where the tables are: $tables" >&2 && exit 2; }
peer=$1 folder=$2
shift 2
here=$(dirname "$0")
: "${BUILD:=$here/../build}" "${PEER_RESOURCES:=/cpu/self}" "${THREADS:=all}"
export CEED_JIT_ERROR_ON_FAILURE=true OMP_PROC_BIND=${OMP_PROC_BIND:-true}
mkdir -p "$folder"
[ -z "${CORE:-}" ] || taskset -cp "$CORE" $$ >/dev/null

# compare NAME PROGRAM RESOURCE PROBLEMS ORDERS SIZE [TASK]: writes NAME.tsv and NAME-peer.tsv, and prints the speed-ups.
compare() {
  local ours=$folder/$1.tsv theirs=$folder/$1-peer.tsv program=$peer
  [ "$2" = bakeoff ] || program=$(dirname "$peer")/$2
  rm -f "$ours" "$theirs"
  for problem in $4; do
    for order in $5; do
      for resource in $PEER_RESOURCES; do "$program" "$resource" "$problem" "$order-$order" "${@:6}" >>"$theirs"; done
      "$BUILD/$2" "$3" "$problem" "$order-$order" "${@:6}" >>"$ours"
    done
  done
  echo "$1: $3"
  "$here/compare.py" "$ours" "$theirs"
}

workloads="hexmass hexpoisson hexsolid boxpoisson tetpoisson tetsolid fluid stokes maxwell transfer points patches"
for table in ${@:-$tables}; do
  case $table in
    mass) compare mass bakeoff /cpu/self "bp1 bp2" "$(seq 8)" 1e6 ;;
    poisson) compare poisson bakeoff /cpu/self "bp3 bp4" "$(seq 8)" 1e6 ;;
    collocated) compare collocated bakeoff /cpu/self "bp5 bp6" "$(seq 8)" 1e6 ;;
    dense) compare dense bakeoff /cpu/self "tet curl" "$(seq 4)" 1e6 ;;
    solid)
      compare solid bakeoff /cpu/self solid "$(seq 4)" 1e6
      compare solid-gen bakeoff /cpu/self/gen solid "$(seq 4)" 1e6
      ;;
    workloads) compare workloads workloads /cpu/self "$workloads" "$(seq 4)" 3e5 ;;
    avx2) SUMFACT_CPU_ISA=avx2 compare avx2 bakeoff /cpu/self "bp1 bp3 bp6 curl" 4 1e6 ;;
    assembly)
      compare diagonal bakeoff /cpu/self "bp3 solid tet curl" "$(seq 4)" 1e6 diagonal
      compare matrix bakeoff /cpu/self "bp3 solid tet curl" "1 2" 1e6 matrix
      ;;
    threads) PEER_RESOURCES=/cpu/self:threads=$THREADS compare threads bakeoff "/cpu/self:threads=$THREADS" "bp3 bp5" "2 4 7" 1e7 ;;
    *) echo "there is no table '$table'" >&2 && exit 2 ;;
  esac
done
