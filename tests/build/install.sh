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

for name in builds_in_a_path_with_spaces build_tree_serves_as_a_prefix rebuilds_only_what_changed static_single_precision_installs \
  moved_prefix_runs_every_resource; do
  if [ $name = build_tree_serves_as_a_prefix ] && ! command -v pkg-config >/dev/null; then
    skip_missing $name pkg-config
  else
    check $name $name
  fi
done
