#!/bin/bash
# tests/run has PoCL build kernels plainly. This runs the main families as users get them, optimised and sized for their blocks.
. tests/harness/harness.sh

optimised_kernels_agree() {
  env -u POCL_EXTRA_BUILD_FLAGS -u POCL_WORK_GROUP_SPECIALIZATION SUMFACT_CACHE_DIR="$scratch" \
    "$BUILD/tests/fused" --each /cpu/opencl "$1" >"$scratch/log" || { cat "$scratch/log" && false; }
  grep "^ok" "$scratch/log"
}

[[ " $RESOURCES " = *" /cpu/opencl "* ]] || exit 0
for name in quadratic_hexahedra_take_lines linear_edge_elements_take_a_thread_each tetrahedra_with_components_take_dense_products; do
  check "${name}_when_optimised" optimised_kernels_agree $name
done
