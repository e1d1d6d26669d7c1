#!/bin/sh
# lint.sh FLAG...: the layer check and the linters. clang-tidy reads the files in $TIDY_SOURCES with these compiler flags.
set -u
PATH=$PWD/.deps/python/bin:$PATH
status=0

step() {
  echo "lint: $1"
  "$@" || status=1
}

# forbid RULE PATTERN FOLDER...: no include under the folders may match the pattern.
forbid() {
  rule=$1 pattern=$2
  shift 2
  ! grep -rnP "^\s*#\s*include\s*[<\"](\.\./)*($pattern)" "$@" --include='*.[ch]' --include='*.cpp' --include='*.py' ||
    { echo "The includes above break the rule that $rule." && false; }
}

layers() {
  forbid "interface/ never includes backends/" 'backends/' interface &&
    forbid "the plan knows no operator" 'interface/(operator|assembly)/' interface/plan &&
    forbid "assembly builds on operators, and never the reverse" 'interface/assembly/' interface/operator &&
    forbid "the JIT and the runtimes know no Ceed object" \
      'interface/|ceed\.h|sumfact\.h|ceed/(?!types\.h)|backends/(?!jit/|gpu/runtime/)' backends/jit backends/gpu/runtime &&
    forbid "clients use public headers only" 'interface/|backends/|jit-source/|tests/' examples benchmarks python
}

# Two of the headers are Fortran.
layout() { git ls-files -z '*.c' '*.h' '*.cpp' ':!include/ceedf.h' ':!include/ceed/fortran.h' | xargs -0 clang-format --dry-run --Werror; }

python_style() { ruff check --quiet . && ruff format --quiet --diff .; }

python_types() { mypy --no-error-summary python/sumfact python/examples benchmarks/compare.py benchmarks/refit.py benchmarks/fem*.py tools/*.py setup.py; }

tidy() {
  printf '%s\n' $TIDY_SOURCES | xargs -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- -fno-caret-diagnostics "$@"
}

step layers
step layout
step python_style
step python_types
step tidy "$@"
exit $status
