"""The subcommands of cli.py: arguments in, files out."""
