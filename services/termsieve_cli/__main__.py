"""`python -m termsieve_cli` is the `termsieve` command."""

from termsieve_cli.main import main

main()
