"""Reading a fleet's day or a plan: from a dispatcher's sheets, or another solver's files."""
