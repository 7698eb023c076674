"""Checks an installed `headwater` command: `python -m tests.support.installed PATH`."""

import re
import sys
import tempfile
from urllib.request import urlopen

from tests.support.server import running_server

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, running_server(home, "demo", program=sys.argv[1:]) as server:
        script = re.search(r'src="(/static/[^"]+\.js)"', urlopen(server.link).read().decode())[1]
        assert urlopen(server.url + script).headers.get_content_type() == "text/javascript"
    print("The installed command loads the sample estate and serves the UI.")
