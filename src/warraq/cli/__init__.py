"""The `warraq` command: the parser, and one module for each subcommand."""
