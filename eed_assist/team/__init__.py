"""From one lead to a whole team: rulings, packs, models, and the state of an install."""
