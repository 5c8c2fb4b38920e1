"""What the columns of stops, vehicles and items are called, and what their cells say."""
