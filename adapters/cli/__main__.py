"""`python -m elute.adapters.cli`."""

from elute.adapters.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
