"""A checked plan as tables, maps, a page and a few lines of text."""
