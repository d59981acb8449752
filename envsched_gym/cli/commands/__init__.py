"""One module per command. They import the library inside `command`, so that `--help` stays quick."""
