"""The commands, which need no screen. `main.py` lists them."""
