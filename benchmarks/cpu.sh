#!/bin/bash
# Makes the tables of docs/performance-cpu.md: benchmarks/cpu.sh PEER_BAKEOFF OUTPUT_FOLDER [TABLE...]
# PEER_BAKEOFF is bakeoff.c built against libCEED. Run `make build/bakeoff` first. Each row of ours is timed right after the peer's.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 PEER_BAKEOFF OUTPUT_FOLDER [apply|dense|solid|assembly|threads|size]..." >&2 && exit 2; }
peer=$1 folder=$2
shift 2
here=$(dirname "$0") bps="bp1 bp2 bp3 bp4 bp5 bp6"
: "${BAKEOFF:=$here/../build/bakeoff}" "${PEER_RESOURCES:=/cpu/self/avx/blocked}" "${THREADS:=2}"
export CEED_JIT_ERROR_ON_FAILURE=true OMP_PROC_BIND=${OMP_PROC_BIND:-true}
mkdir -p "$folder"

# measure TABLE BAKEOFF RESOURCE PROBLEM ORDERS ...: appends the bake-off's row to TABLE.tsv, and its problem, order and peak memory in kB to TABLE.kb.
measure() { /usr/bin/time -a -o "$1.kb" -f "$4:$5 %M" "${@:2}" >>"$1.tsv"; }

# compare NAME RESOURCE BASE PROBLEMS ORDERS DOFS [TASK]: BASE is `peer`, or one of our resources.
compare() {
  local ours=$folder/$1 base=$folder/$1-base
  rm -f {"$ours","$base"}.{tsv,kb}
  for problem in $4; do
    for order in $(seq "${5%-*}" "${5#*-}"); do
      if [ "$3" = peer ]; then
        for resource in $PEER_RESOURCES; do measure "$base" "$peer" "$resource" "$problem" "$order-$order" "${@:6}"; done
      else
        measure "$base" "$BAKEOFF" "$3" "$problem" "$order-$order" "${@:6}"
      fi
      measure "$ours" "$BAKEOFF" "$2" "$problem" "$order-$order" "${@:6}"
    done
  done
  echo "$1: $2 against $3"
  "$here/compare.py" "$ours.tsv" "$base.tsv"
  awk 'NR == FNR { ours[$1] = $2; next } ours[$1] / $2 > most { most = ours[$1] / $2 }
    END { printf "peak memory     at most %.2f times\n", most }' "$ours.kb" "$base.kb"
}

# Time per unknown at 1e7, over that at 1e6.
size_compare() {
  for problem in $bps; do
    for order in 4 8; do
      for dofs in 1e6 1e7; do "$BAKEOFF" /cpu/self "$problem" "$order-$order" $dofs | tail -1; done
    done
  done | tee "$folder/size.tsv" | awk -F'\t' 'NR % 2 { rate = $6; next } { printf "size: %s order %s %.2f\n", $2, $3, rate / $6 }'
}

[ $# -gt 0 ] || set -- apply dense solid assembly threads size
for table in "$@"; do
  case $table in
    apply) compare apply /cpu/self peer "$bps geom" 1-8 1e6 ;;
    dense) compare dense /cpu/self peer "tet curl" 1-4 1e6 ;;
    solid) compare solid /cpu/self/gen peer solid 1-4 1e6 ;;
    assembly)
      compare diagonal /cpu/self peer "bp3 solid tet curl" 1-4 1e6 diagonal
      compare matrix /cpu/self peer "bp3 solid tet curl" 1-2 1e6 matrix
      ;;
    threads) compare threads "/cpu/self:threads=$THREADS" /cpu/self "$bps" 1-8 1e6 ;;
    size) size_compare ;;
    *) echo "there is no table '$table'" >&2 && exit 2 ;;
  esac
done
