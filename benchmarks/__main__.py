"""Run every benchmark, each in a process of its own so that none warms up or swells another."""

import pkgutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def main() -> None:
    failed = []
    for name in sys.argv[1:] or [module.name for module in pkgutil.iter_modules([str(FOLDER)])]:
        if name != "__main__" and "\ndef main(" in (FOLDER / f"{name}.py").read_text():
            print(f"\n== {name}", flush=True)
            if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
                failed.append(name)
    if failed:
        sys.exit(f"these did not finish: {', '.join(failed)}")


main()
