#!/bin/sh
# Usage: screenshot.sh PREFIX PICTURE.  Profile particles.c with the product under PREFIX, and save a
# picture of its page.  The program and its profile stay in the current directory.
set -eu
prefix=$1 here=$(dirname "$0")
cp "$here/particles.c" .
gcc -O2 -g -fdebug-prefix-map="$PWD"=. -fopenmp -pg particles.c -o particles -lm \
    -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lmcountmt
OMP_NUM_THREADS=2 ./particles >/dev/null
"$prefix/bin/mtgprof" --format=html --output=page.html particles
PYTHONPATH=$here/../lib python3 -B - "$2" <<'END'
import sys
from pathlib import Path

from browser import Browser

page = Browser()
page.resize(1280, 880)
page.prefer("light")
page.open(Path("page.html").resolve())
page.screenshot(Path(sys.argv[1]))
sys.exit("\n".join(page.errors()) or 0)
END
