#!/bin/bash
# Runs every area's tests on the Level Zero and HIP doubles. `make test-doubles` runs this alone.
. tests/harness/harness.sh

for pair in level-zero:/gpu/sycl hip:/gpu/hip; do
  double=${pair%:*} resource=${pair#*:}
  tests/doubles/with "$double" true 2>/dev/null || { skip_missing "suite_on_$double" "the $double double" && continue; }
  tests/doubles/with "$double" "$BUILD/tests/vendors" --once || failed=1
  for folder in tests/*; do
    [ ! -f "$BUILD/$folder" ] || tests/doubles/with "$double" "$BUILD/$folder" --each "$resource" || failed=1
  done
done

# With only these on the PATH, ocloc is out of reach. PoCL needs the linker.
clang_and_llvm_spirv_stand_in_for_ocloc() {
  # ccache would look for the real compiler on the PATH.
  PATH=${PATH//\/usr\/lib\/ccache:/}
  mkdir "$scratch/bin" && ln -s "$(command -v clang-15)" "$(command -v llvm-spirv-15)" "$(command -v ld)" "$scratch/bin"
  tests/doubles/with level-zero env PATH="$scratch/bin" "$BUILD/tests/fused" --each /gpu/sycl quadratic_hexahedra | tee /dev/stderr | grep '^ok'
}

if command -v clang-15 >/dev/null && command -v llvm-spirv-15 >/dev/null && tests/doubles/with level-zero true 2>/dev/null; then
  check clang_and_llvm_spirv_stand_in_for_ocloc clang_and_llvm_spirv_stand_in_for_ocloc
else
  skip_missing clang_and_llvm_spirv_stand_in_for_ocloc "clang-15, llvm-spirv-15 or the level-zero double"
fi
exit "${failed:-0}"
