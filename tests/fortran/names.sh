#!/bin/sh
# The library's Fortran subroutines, the tests and the manual agree, and the manual's program runs.
. tests/harness/harness.sh
export LC_ALL=C

subroutines() { nm "$@" | grep -oE ' ceed[a-z0-9]*_$' | tr -d ' _' | sort -u; }

if [ -f "$LIBDIR/libceed.so" ]; then subroutines -D "$LIBDIR/libceed.so"; else subroutines "$LIBDIR/libceed.a"; fi >"$scratch/exported"

every_subroutine_is_called() {
  [ "$(wc -l <"$scratch/exported")" = 87 ]
  subroutines -u "$BUILD"/obj/tests/fortran/*.o | diff "$scratch/exported" -
}

every_subroutine_is_in_the_manual() {
  while read -r name; do
    shared=$(echo "$name" | sed -E 's/.*(destroy|view|setnumviewtabs)$/X\1/')
    grep -qE "\`($name|$shared)\`" docs/fortran.md || echo "$name"
  done <"$scratch/exported" >"$scratch/undocumented"
  ! grep . "$scratch/undocumented"
}

# sample LANGUAGE: the manual's code in that language.
sample() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" docs/fortran.md | grep -v '^```'; }

the_program_of_the_manual_runs() {
  library=$(cd "$LIBDIR" && pwd)
  sample fortran >"$scratch/squares.f90"
  sample c >"$scratch/square.h"
  gfortran "$scratch/squares.f90" -Iinclude -L"$library" -Wl,-rpath,"$library" -lceed -o "$scratch/squares"
  cd "$scratch"
  for resource in $RESOURCES; do [ "$(./squares "$resource" 2>&1)" = "  1.  4.  9." ]; done
}

check every_subroutine_is_in_the_manual every_subroutine_is_in_the_manual
for name in every_subroutine_is_called the_program_of_the_manual_runs; do
  if command -v gfortran >/dev/null; then check $name $name; else skip_missing $name gfortran; fi
done
