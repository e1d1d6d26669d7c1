# What a test script sources. It runs in the repository's root, with BUILD, LIBDIR, RESOURCES and PYTHON set, and an empty folder in $scratch.

: "${BUILD:=build}" "${LIBDIR:=lib}" "${RESOURCES:=/cpu/self}"
[ -x .deps/python/bin/python ] && : "${PYTHON:=$PWD/.deps/python/bin/python}" || : "${PYTHON:=python3}"
area=$(basename "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check NAME COMMAND...: passes if the command does, and otherwise shows its output. A function stops at its first failing command.
check() {
  check_name=$1
  shift
  (
    set -e
    "$@"
  ) >"$scratch/check.log" 2>&1
  if [ $? = 0 ]; then
    echo "ok $area/$check_name"
  else
    echo "not ok $area/$check_name"
    tail -n 40 "$scratch/check.log" | sed 's/^/#   /'
  fi
}

# skip NAME WHY
skip() { echo "skip $area/$1: $2"; }

# skip_missing NAME WHAT: for something that `make deps` installs. With CI=true it fails.
skip_missing() {
  if [ "${CI:-}" = true ]; then echo "not ok $area/$1: $2 is missing"; else skip "$1" "$2 is missing; \`make deps\` installs it"; fi
}
