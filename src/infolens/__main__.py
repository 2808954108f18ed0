"""`python -m infolens` is the `infolens` command."""

from infolens.cli.app import main

if __name__ == "__main__":
    main()
