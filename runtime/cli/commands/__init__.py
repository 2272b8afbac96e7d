"""One module for each command. `parsing.run_command` says what each must have."""
