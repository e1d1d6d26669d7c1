#!/bin/sh
# The public headers, the library's exported names, the test suite and the reference agree.
. tests/harness/harness.sh
export LC_ALL=C

c_headers=$(ls include/*.h include/ceed/*.h | grep -vE 'ceedf|fortran')

# A vendor's header is replaced by the one type that is needed of it.
mkdir -p "$scratch/vendor/hip"
echo 'typedef struct CUfunc_st *CUfunction;' >"$scratch/vendor/cuda.h"
echo 'typedef struct ihipModuleSymbol_t *hipFunction_t;' >"$scratch/vendor/hip/hip_runtime.h"

# The names that the headers export, whose text from the name on matches the pattern.
declared() {
  CPATH="$scratch/vendor" tests/harness/declarations $(echo "$c_headers" | grep -v ceed-f32) |
    sed 's/(.*/(/' | grep -oE "\w+$1\$" | grep -oE '^\w+' | sort -u
}

# tests/fortran/names.sh checks the Fortran subroutines, which no header declares.
exports_match_the_headers() {
  { declared '(\(|(\[[0-9]*\])?; *)' && echo CeedErrorFormat; } | sort >"$scratch/declared"
  if [ -f "$LIBDIR/libceed.so" ]; then set -- -D "$LIBDIR/libceed.so"; else set -- "$LIBDIR/libceed.a"; fi
  nm -g --defined-only "$@" | awk 'NF == 3 && $3 !~ /^[_.]|^ceed[a-z0-9]*_$/ { print $3 }' | sort | diff "$scratch/declared" -
  [ "$(wc -l <"$scratch/declared")" -gt 300 ]
}

every_function_is_called() {
  for source in tests/*/*.c; do
    if [ -f "$BUILD/obj/${source%.c}.o" ]; then nm -u "$BUILD/obj/${source%.c}.o"; fi
  done | awk '{ print $2 }' | sort -u >"$scratch/called"
  declared '\(' | comm -23 - "$scratch/called" >"$scratch/uncalled"
  for name in $(sed -n 's/^static inline .* \(Ceed[A-Za-z]*\)(.*/\1/p' include/ceed/*.h); do
    grep -qw "$name" tests/*/*.c || echo "$name" >>"$scratch/uncalled"
  done
  ! grep . "$scratch/uncalled"
}

# The reference writes X for the kind of object in the calls that all share, T for the type of a context field, and S for a setting.
every_function_is_in_the_reference() {
  for name in $(declared '\('); do
    shared=$(echo "$name" | sed -E 's/^Ceed(Object|Vector|ElemRestriction|Basis|QFunctionContext|QFunction|Operator)?/X/')
    typed=$(echo "$name" | sed -E 's/(Double|Int32|Boolean|Byte|CeedInt8?|Int64|CeedSize|CeedScalar|Float)(Read)?$/T\2/')
    setting=$(echo "$name" | sed -E 's/^Ceed(GetEnv|GetIsSet|Get|Set)//')
    grep -qwE "$name|$shared|$typed|^. .$setting" docs/api.md docs/api/*.md || echo "$name"
  done >"$scratch/undocumented"
  ! grep . "$scratch/undocumented"
}

# headers_compile COMPILER FLAG...: each header alone, and twice.
headers_compile() {
  for header in $c_headers; do
    printf '#include <%s>\n' "${header#include/}" "${header#include/}" |
      "$@" -Wall -Wextra -Wundef -pedantic -Werror -fsyntax-only -Iinclude -isystem "$scratch/vendor" -
  done
}

types_need_no_system_header_in_a_jit_pass() {
  echo 'typedef int int32_t; typedef long ptrdiff_t;
    #include <ceed.h>
    CeedScalar scalar; CeedSize size;' | cc -xc -nostdinc -DCEED_RUNNING_JIT_PASS -Iinclude -fsyntax-only -
}

check exports_match_the_headers exports_match_the_headers
check every_function_is_called every_function_is_called
check every_function_is_in_the_reference every_function_is_in_the_reference
check headers_compile_as_c99 headers_compile cc -xc -std=c99
check types_need_no_system_header_in_a_jit_pass types_need_no_system_header_in_a_jit_pass
if command -v c++ >/dev/null; then
  check headers_compile_as_cxx headers_compile c++ -xc++ -std=c++11
else
  skip_missing headers_compile_as_cxx c++
fi
