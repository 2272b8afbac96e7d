"""One module for each command. `dispatch.run_command` says what each must define."""
