"""Make teaching material from the chapters."""
