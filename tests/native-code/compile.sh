#!/bin/bash
# Compiles the kernels with Intel's and AMD's real compilers, for GPUs that are not here. The test doubles, which have those GPUs' limits,
# supply the sources. `make test-native-code` sets WHOLE, which takes every order and prints each kernel's registers and spills.
. tests/harness/harness.sh

exec 3>&1
if [ -n "${WHOLE:-}" ]; then
  scalar_runs=("bp1,bp3,bp5 "{1..6})
  family_runs=("bp2,bp4,bp6,geom,solid,tet,curl "{1..4} "bp3,solid,tet,curl "{1,2}" "{diagonal,matrix})
else
  scalar_runs=("bp1,bp3,bp5 1" "bp1,bp3,bp5 6")
  family_runs=("solid 2" "curl "{1,3} "bp3,curl 2 diagonal" "bp3,curl 2 matrix")
fi

# sources_dump FOLDER PROBLEM ORDER [TASK]
sources_dump() {
  SUMFACT_DUMP_DIR=$1 SIMULATOR_SKIPS_KERNELS=1 CEED_JIT_ERROR_ON_FAILURE=true \
    tests/doubles/with "$double" "$BUILD/bakeoff" "/gpu/$double" "$2" "$3-$3" 500 "${@:4}" >/dev/null
}

# native_compile TARGET FILE: prints "spills N", among other figures.
native_compile() {
  if [ "$1" = pvc ]; then
    # The options are those of backends/gpu/runtime/level-zero.
    ocloc compile -file "$2" -device pvc -out_dir "$scratch/pvc" \
      -options "-cl-std=CL1.2 -ze-opt-greater-than-4GB-buffer-required -ze-opt-large-register-file" >"$scratch/log" 2>&1 ||
      { cat "$scratch/log" >&2 && return 1; }
    echo "spills $(sed -n 's/.*spilled around \([0-9]*\).*/\1/p' "$scratch/log" | grep . || echo 0)"
  elif [ "$1" = gfx90a/rocm5 ]; then
    "$BUILD/tests/compile-hip" gfx90a "$2"
  else
    LD_LIBRARY_PATH=$PWD/.deps/rocm/lib "$BUILD/tests/compile-hip" "$1" "$2"
  fi
}

# runs_compile PATTERN RUN...: compiles each new source that has the pattern, and prints a line for each target.
runs_compile() {
  local pattern=$1 problems order task figures
  for run in "${@:2}"; do
    read -r problems order task <<<"$run"
    for problem in ${problems//,/ }; do
      rm -rf "$scratch/dump"
      sources_dump "$scratch/dump" "$problem" "$order" ${task:+"$task"}
      for file in $(grep -lE "$pattern" "$scratch/dump"/*."$suffix"); do
        mv -n "$file" "$scratch/seen"
        [ ! -e "$file" ] || continue
        file=$scratch/seen/${file##*/}
        for target in $targets; do
          figures=$(native_compile "$target" "$file")
          echo "# $target $problem $order ${task:-apply} $(sed -n 's/^#line 1 "the call of \(.*\)"/\1/p' "$file"): $figures"
        done
      done
    done
  done
}

report() { [ -z "${WHOLE:-}" ] || cat "$scratch/figures" >&3; }

scalar_kernels_do_not_spill() {
  runs_compile '^#line 1 "the call of (Mass1|Poisson1)"$' "${scalar_runs[@]}" >"$scratch/figures"
  report
  [ "$(wc -l <"$scratch/figures")" = $((3 * ${#scalar_runs[@]} * $(wc -w <<<"$targets"))) ]
  ! grep -v 'spills 0\b' "$scratch/figures"
}

every_kernel_family_compiles() {
  # The system's hipRTC is Debian's, from ROCm 5.
  [ "$double" != hip ] || targets+=" gfx90a/rocm5"
  runs_compile . "${family_runs[@]}" >"$scratch/figures"
  report
  grep -q sf_fused "$scratch/seen"/*."$suffix"
}

mkdir "$scratch/seen"
for vendor in "level-zero level-zero $(command -v ocloc || echo ocloc) pvc" "hip hiprtc .deps/rocm/lib/libhiprtc.so.6 gfx90a gfx942"; do
  read -r double suffix compiler targets <<<"$vendor"
  for name in scalar_kernels_do_not_spill every_kernel_family_compiles; do
    if [ -e "$compiler" ] && tests/doubles/with "$double" true 2>/dev/null; then
      check "${name}_for_${targets// /_and_}" $name
    else
      skip_missing "${name}_for_${targets// /_and_}" "$compiler, or the $double double,"
    fi
  done
done
