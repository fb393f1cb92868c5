#!/usr/bin/env bash
# Runs the tests on other builds of the C code. Needs gcc and Linux.
#
#   tools/check-memory.sh sanitized   under AddressSanitizer and UBSan
#   tools/check-memory.sh plain       without OpenMP and AVX2; then gctorture(),
#                                     and the limits under a cap on memory
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/source" "$scratch/library"
cp -r DESCRIPTION NAMESPACE R inst src "$scratch/source"
export R_MAKEVARS_USER=$scratch/Makevars
export R_LIBS=$scratch/library

install() {
  R CMD INSTALL --preclean --no-test-load --library="$R_LIBS" \
    "$scratch/source" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
}

case $1 in
sanitized)
  sanitizers=-fsanitize=address,undefined,float-cast-overflow
  echo "CFLAGS = -g -O2 -fno-omit-frame-pointer -fno-sanitize-recover=all" \
    "$sanitizers" >"$R_MAKEVARS_USER"
  # The portable kernel gets AVX-512's width, which few machines could test.
  echo "CPPFLAGS = -DPORTABLE_WIDTH=8 -Wno-psabi" >>"$R_MAKEVARS_USER"
  echo "LDFLAGS = $sanitizers" >>"$R_MAKEVARS_USER"
  install
  # R itself is not instrumented, and keeps its memory until it exits.
  LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0 Rscript tools/test.R --installed --all
  ;;
plain)
  printf '%s\n' "SHLIB_OPENMP_CFLAGS =" "CPPFLAGS = -DTWOFOLD_NO_AVX2" \
    >"$R_MAKEVARS_USER"
  install
  Rscript -e 'stopifnot(twofold:::kernel_name() == "portable")'
  if nm -D "$R_LIBS/twofold/libs/twofold.so" | grep GOMP; then exit 1; fi
  Rscript tools/test.R --installed --all
  Rscript tools/torture.R
  Rscript tools/try-limits.R past
  ;;
esac
