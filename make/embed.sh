#!/bin/sh
# embed.sh FILE...: prints the C source of jit_embedded. A file's name is its path after the last "include/".
set -eu

echo '#include "backends/jit/embedded.h"'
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
