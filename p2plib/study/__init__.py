"""A study, from the options to the findings. Start reading at `run.py`."""
