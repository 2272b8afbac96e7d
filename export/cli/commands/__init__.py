"""One module for each command: its arguments, a call of a public function, and its report."""
