"""The bundled tables. `p2plib.datasets` loads them."""
