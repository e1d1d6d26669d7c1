#!/bin/sh
# coverage.sh BUILD: prints each layer's line coverage after tests that were built with gcc's --coverage. Fails if interface/ is under 90%.
set -eu

find "$1/obj/interface" "$1/obj/backends" -name '*.gcno' -exec gcov --no-output {} + 2>/dev/null | awk -F "[ :%']+" '
  /^File/ { file = $2 }
  /^Lines executed/ && file ~ /\.c$/ {
    split(file, part, "/")
    layer = part[1] == "backends" && part[3] ? part[1] "/" part[2] : part[1]
    run[layer] += $3 * $5 / 100
    all[layer] += $5
  }
  /^Lines executed/ { file = "" }
  END {
    for (layer in all) printf "coverage: %-14s %5.1f%% of %d lines\n", layer, 100 * run[layer] / all[layer], all[layer] | "sort"
    exit !all["interface"] || run["interface"] < 0.9 * all["interface"]
  }'
