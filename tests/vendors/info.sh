#!/bin/bash
# sumfact-info's report, and its clearing of the cache.
. tests/harness/harness.sh

info=$BUILD/bin/sumfact-info

info_lists_every_runtime_and_the_usable_resources() {
  "$info" >"$scratch/report"
  for runtime in cuda hip level-zero opencl; do grep "^platform: .* (runtime $runtime)" "$scratch/report"; done
  grep -x "  /cpu/self/ref/serial" "$scratch/report"
  grep "^/auto selects: /" "$scratch/report"
}

info_clears_the_cache_and_no_other_file() {
  export SUMFACT_CACHE_DIR="$scratch/kernel cache"
  tests/doubles/with hip "$BUILD/tests/open" /gpu/hip
  touch "$SUMFACT_CACHE_DIR/notes.txt"
  "$info" | tail -n 2 | tee "$scratch/report"
  grep -Fx "cache: $SUMFACT_CACHE_DIR" "$scratch/report"
  grep "^cache size: [1-9]" "$scratch/report"
  "$info" --clear-cache | grep "^cache size: 0 entries"
  [ -e "$SUMFACT_CACHE_DIR/notes.txt" ]
}

info_refuses_an_unknown_option() {
  "$info" --help | grep -- --clear-cache
  "$info" --clear 2>"$scratch/error" || [ $? = 2 ]
  grep "unexpected argument '--clear'" "$scratch/error"
}

for name in info_lists_every_runtime_and_the_usable_resources info_refuses_an_unknown_option; do check $name $name; done
if tests/doubles/with hip true 2>/dev/null; then
  check info_clears_the_cache_and_no_other_file info_clears_the_cache_and_no_other_file
else
  skip_missing info_clears_the_cache_and_no_other_file "the hip double"
fi
