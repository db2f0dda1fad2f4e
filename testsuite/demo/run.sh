#!/bin/sh
# Usage: run.sh PREFIX.  Show on one screen what the product under PREFIX is for.  The programs and
# their profiles stay in the current directory.
set -eu
prefix=$1
export PATH="$prefix/bin:$PATH" LIBRARY_PATH="$prefix/lib"
cp "$(dirname "$0")/primes.c" "$(dirname "$0")/collatz.c" .

# count COMMAND...: build primes.c so, run it, and print GNU gprof's count of calls.
count() {
    "$@" -O2 -pthread -o primes
    ./primes >/dev/null
    printf '    %-30s %7s calls\n' "$*" \
        "$(gprof -b -p primes | awk '$NF == "is_prime" { print $4 }')"
}

# show LINES COMMAND...: print COMMAND, and the LINES of its output that sed selects.
show() {
    lines=$1
    shift
    echo "\$ $*"
    "$@" >output
    sed -n "$lines" output
}

echo
echo 'In primes.c, four threads call is_prime 8000000 times.  GNU gprof finds:'
count gcc -pg primes.c
count gcc -pg primes.c -lmcountmt

echo
echo 'collatz.c is hardly faster on two threads than on one.  Why?'
gcc -O2 -g -pg -pthread collatz.c -o collatz -lmcountmt
show '' env MCOUNTMT_CLOCK=wall ./collatz 2
show '1p; /^ *lost  *saving/,/^$/ { /^$/d; /--threshold/d; p; }' mtgprof --scaling --top=1 collatz
show '/^best_lock/,+2p' mtgprof --locks collatz

echo
echo 'Those are excerpts.  For the summary, and more commands to try:'
echo "    cd '$PWD' && $(realpath --relative-to=. "$prefix")/bin/mtgprof"
