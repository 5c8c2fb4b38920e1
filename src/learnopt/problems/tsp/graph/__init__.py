"""What the search and the guide work on: whole-number costs, and the edges worth a look."""
