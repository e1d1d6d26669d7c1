#!/bin/sh
# Runs the Python tests against the library in lib/.
. tests/harness/harness.sh

if [ "$LIBDIR" != lib ] || [ ! -f lib/libceed.so ]; then
  skip pytest "the package uses lib/libceed.so"
elif ! "$PYTHON" -c 'import basix, cffi, matplotlib, meshio, pyamg, pytest, scipy, skfem, sympy, ufl' 2>/dev/null; then
  skip_missing pytest "a package of python/requirements.txt"
else
  SUMFACT_TEST_LINES=1 "$PYTHON" -m pytest -q -r N --tb=short -p no:cacheprovider >"$scratch/log" 2>&1
  status=$?
  if [ $status = 0 ]; then grep -E '^(ok|skip) ' "$scratch/log"; else cat "$scratch/log"; fi
  exit $status
fi
