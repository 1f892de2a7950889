"""Serves MapProxy on a free port of loopback, which it prints, until its input ends."""

import logging
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from mapproxy.wsgiapp import make_wsgi_app
from PIL import Image
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)

with tempfile.TemporaryDirectory() as folder:
    tile = Path(folder, "ground/0/0/0.png")
    tile.parent.mkdir(parents=True)
    Image.new("RGBA", (256, 256), "black").save(tile)
    config = shutil.copy(Path(__file__).with_name("mapproxy.yaml"), folder)
    server = make_server("127.0.0.1", 0, make_wsgi_app(config), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.port, flush=True)
    sys.stdin.read()
