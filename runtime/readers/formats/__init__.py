"""One module for each file format. `discovery.scan_file` chooses among them."""
