"""Work out from a program's record how it learns, and what is wrong with that. `examination.py` is the way in."""
