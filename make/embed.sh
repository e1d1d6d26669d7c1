#!/bin/sh
# embed.sh VERSION FILE...: prints the C source of jit_text_version and jit_embedded. A file's name is its path after the last "include/".
set -eu

echo '#include "backends/jit/embedded.h"'
echo "const char jit_text_version[] = \"${1:?the version is empty}\";"
shift
index=0
for file; do
  echo "static const unsigned char text_$((index += 1))[] = {"
  od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
  echo '0};'
done

echo 'const JitEmbedded jit_embedded[] = {'
index=0
for file; do
  echo "{\"${file##*include/}\", (const char *)text_$((index += 1))},"
done
echo '{0, 0}};'
