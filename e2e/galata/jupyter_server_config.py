"""The test server. It has no token, so it is only for loopback and a temporary folder."""

import os
import tempfile

from jupyterlab.galata import configure_jupyter_server

# galata's own temporary files go where the test run removes them.
tempfile.tempdir = os.path.dirname(os.environ["JUPYTERLAB_GALATA_ROOT_DIR"])
configure_jupyter_server(c)

c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port = int(os.environ["HOP_INSPECTOR_TEST_PORT"])
c.ServerApp.allow_root = True
c.ServerApp.terminals_enabled = False
c.ServerApp.log_level = "ERROR"
c.LabApp.log_level = "ERROR"
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
