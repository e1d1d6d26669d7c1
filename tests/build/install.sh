#!/bin/sh
# Builds a copy of the sources as clients' build systems do, deletes it, moves what it installed, and uses that from elsewhere.
. tests/harness/harness.sh

root=$PWD tree="$scratch/source tree é" moved="$scratch/moved prefix"
export PATH="/usr/lib/ccache:$PATH"
unset BUILD LIBDIR

tree_make() { make --no-print-directory -C "$tree" -j2 OPT=-O0 "$@"; }

# client_runs SCALAR_BYTES RESOURCES FLAG...
client_runs() {
  bytes=$1 resources=$2
  shift 2
  cd "$scratch"
  cc "$root/tests/build/client/client.c" "$@" -lm -o client
  for resource in $resources; do [ "$(./client "$resource")" = "$bytes 9" ]; done
}

builds_in_a_path_with_spaces() {
  mkdir "$tree"
  cp -R Makefile make include interface backends jit-source tools "$tree"
  tree_make install prefix=/opt/sumfact DESTDIR="$scratch/stage"
  grep -x prefix=/opt/sumfact "$scratch/stage/opt/sumfact/lib/pkgconfig/ceed.pc"
}

build_tree_serves_as_a_prefix() {
  eval "set -- $(PKG_CONFIG_PATH="$tree/lib/pkgconfig" pkg-config --cflags --libs ceed)"
  client_runs 8 /cpu/self "$@" -Wl,-rpath,"$tree/lib"
}

rebuilds_only_what_changed() {
  [ -z "$(tree_make lib)" ]
  touch "$tree/backends/jit/embedded.h"
  tree_make lib | grep embedded.o
}

static_single_precision_installs() {
  tree_make install prefix="$scratch/static" STATIC=1 PRECISION=single CFLAGS=-w | grep interface/core/ceed.o
  client_runs 4 "/cpu/self $(echo "$RESOURCES" | grep -o /cpu/opencl || true)" -I"$scratch/static/include" -L"$scratch/static/lib" -lceed
}

moved_prefix_runs_every_resource() {
  rm -r "$tree"
  mv "$scratch/stage/opt/sumfact" "$moved"
  client_runs 8 "$RESOURCES" -I"$moved/include" -L"$moved/lib" -Wl,-rpath,"$moved/lib" -lceed
  "$moved/bin/sumfact-info" --help
}

# cmake_client_runs PREFIX PRECISION SCALAR_BYTES
cmake_client_runs() {
  CFLAGS= cmake -S "$root/tests/build/client" -B "$scratch/cmake-$2" -DCMAKE_PREFIX_PATH="$1" | grep "in $2 precision"
  cmake --build "$scratch/cmake-$2"
  [ "$("$scratch/cmake-$2/client" /cpu/self)" = "$3 9" ]
}

cmake_finds_a_shared_and_a_static_installation() {
  cmake_client_runs "$moved" double 8
  cmake_client_runs "$scratch/static" single 4
}

the_cmake_project_of_the_manual_runs() {
  mkdir "$scratch/manual"
  cp examples/poisson.c examples/poisson.h "$scratch/manual"
  sed -n '/^```cmake/,/^```$/{/^```/!p;}' docs/building.md >"$scratch/manual/CMakeLists.txt"
  cd "$scratch/manual"
  CFLAGS='' LDFLAGS='' cmake . -DCMAKE_PREFIX_PATH="$moved"
  cmake --build .
  ./poisson /cpu/self 4 | grep -F 130.26
}

new_programs_need_the_numbered_name() {
  client_runs 8 /cpu/self -I"$moved/include" -L"$moved/lib" -Wl,-rpath,"$moved/lib" -lceed
  readelf -d client | grep -F '[libceed.so.1]'
}

# The loader warns if an array that a program has copied is larger than it was.
programs_of_the_first_release_still_start() {
  cd "$scratch"
  cc -DLIBRARY -shared -fPIC -Wl,-soname,libceed.so "$root/tests/build/client/first-release.c" -o libceed.so
  cc "$root/tests/build/client/first-release.c" -L. -lceed -o old-client
  [ "$(LD_LIBRARY_PATH="$moved/lib" ./old-client 2>&1)" = bool ]
}

# check_with PROGRAM NAME
check_with() { if command -v "$1" >/dev/null; then check "$2" "$2"; else skip_missing "$2" "$1"; fi; }

check builds_in_a_path_with_spaces builds_in_a_path_with_spaces
check_with pkg-config build_tree_serves_as_a_prefix
for name in rebuilds_only_what_changed static_single_precision_installs moved_prefix_runs_every_resource \
  new_programs_need_the_numbered_name programs_of_the_first_release_still_start; do
  check $name $name
done
check_with cmake cmake_finds_a_shared_and_a_static_installation
check_with cmake the_cmake_project_of_the_manual_runs
