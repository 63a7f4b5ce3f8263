"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys

NAMES = (
    "kernel",
    "peers",
    "interfaces",
    "scale",
    "reading",
    "quality",
    "papers",
    "authorship",
    "authorship_speed",
    "service",
    "load",
    "faults",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
