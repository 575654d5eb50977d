"""How each kind of second opinion enters a reading. The networks that give them are elsewhere."""
