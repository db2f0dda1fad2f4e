#!/bin/sh
# Usage: run.sh PREFIX.  Profile primes.c in the current directory with the product under PREFIX.
set -eu
prefix=$1
PATH=$prefix/bin:$PATH
cp "$(dirname "$0")/primes.c" .

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show gcc -O2 -g -D_GNU_SOURCE -pg -pthread primes.c -o primes "-L$prefix/lib" -lmcountmt
show ./primes
show gprof -b -p ./primes gmon.out
show mtgprof -b --per-thread ./primes
