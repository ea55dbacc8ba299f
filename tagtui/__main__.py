"""`python -m tagtui` is the `tagtui` command."""

from tagtui.cli import main

main()
