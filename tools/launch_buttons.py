"""A Sphinx extension that offers Binder once the repository has an address.

The theme fails if it is asked for a launch button without one.
"""


def offer_binder(app, config):
    theme = config.html_theme_options
    if theme["repository_url"]:
        theme["use_repository_button"] = True
        theme["launch_buttons"]["binderhub_url"] = "https://mybinder.org"
        theme["launch_buttons"]["notebook_interface"] = "jupyterlab"


def setup(app):
    app.connect("config-inited", offer_binder)
    return {"parallel_read_safe": True}
