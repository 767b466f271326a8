"""`dynscan explore`: a server for the page in `page/`, which shows a scan like a map."""
