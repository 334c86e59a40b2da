"""The frame and styles of every page. A page is one file that loads nothing."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import jinja2

from hassay import __version__
from hassay.base.wording import count
from hassay.report.text import printable

TEMPLATES = Path(__file__).with_name("templates")


def render(template: Path, *, script: str = "", **values: object) -> str:
    """`template` extends shell.html.jinja. `script` is the only one that a browser will run."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(counted=count, thousands="{:,}".format)
    digest = b64encode(sha256(script.encode()).digest()).decode()
    page = environment.get_template(template.name).render(
        script=script, script_digest=digest, version=__version__, **values
    )
    # In ASCII, it reads the same whatever the encoding of the stream that it is printed to.
    return printable(page).encode("ascii", "xmlcharrefreplace").decode()
