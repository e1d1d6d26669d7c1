#!/bin/bash
# solve.sh RESOURCE [PROGRAM]: the time to solution of examples/solve, as a table. Each row is run twice, and the second run, which finds its
# kernels in the cache, is the one that counts.
set -euo pipefail
resource=$1 program=${2:-build/examples/solve}

rows=(
  "--dofs 1e7 --degree "{2,4,7}
  "--dofs 1e7 --problem "{bp4,bp5,bp1}" --degree 4"
  "--dofs "{1e5,1e6,1e8}" --degree 4"
  "--dofs 1e7 --degree 7 --kershaw "{1,0.3,0.05}
)

printf 'options\tdofs\titerations\tl2_error\tsetup_s\tsolve_s\n'
for row in "${rows[@]}"; do
  read -r -a options <<<"$row"
  "$program" --ceed "$resource" "${options[@]}" >/dev/null
  "$program" --ceed "$resource" "${options[@]}" |
    awk -F ': ' -v row="$row" '/^(dofs|iterations|l2 error|setup seconds|solve seconds):/ { row = row "\t" $2 } END { print row }'
done
