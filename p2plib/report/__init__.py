"""The findings as one web page, for a browser, a printer or a notebook."""
