"""Starts real kernels and reads their messages as a notebook would."""

import atexit
import functools
import json
import os
import shutil
import tempfile
import unittest
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_client import KernelManager

HERE = Path(__file__).resolve().parent
TIMEOUT = 90


def temporary_folder():
    folder = Path(tempfile.mkdtemp(prefix="hop kernel é "))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


os.environ["HOP_INSPECTOR_CACHE"] = str(temporary_folder())
os.environ["HOP_INSPECTOR_CONFIG"] = str(temporary_folder())


@dataclass
class Cell:
    reply: dict = None
    messages: list = field(default_factory=list)
    #: What a saved notebook would hold.
    outputs: list = field(default_factory=list)

    def receive(self, message):
        self.messages.append(message)
        kind, content = message["msg_type"], message["content"]
        if kind == "clear_output":
            self.outputs.clear()
        elif kind == "update_display_data":
            for output in self.outputs:
                if output.get("transient") == content["transient"]:
                    output["data"] = content["data"]
        elif kind in ("stream", "display_data", "execute_result", "error"):
            self.outputs.append({"kind": kind, **content})

    @property
    def is_idle(self):
        return any(each["content"].get("execution_state") == "idle" for each in self.messages)

    @property
    def texts(self):
        """Each output as a reader sees it."""
        return [
            each.get("text") or "\n".join(each.get("traceback", [])) or each["data"].get("text/plain", "")
            for each in self.outputs
        ]


class Kernel:
    def __init__(self, scripted=False, folder=None, environment=None):
        self.folder = folder or temporary_folder()
        self.manager = KernelManager(kernel_name="hop-inspector")
        if scripted:
            self.manager.kernel_spec.argv[1] = str(HERE / "scripted-kernel.mjs")
        self.manager.start_kernel(cwd=str(self.folder), env={**os.environ, **(environment or {})})
        self.client = self.manager.client()
        self.client.start_channels()
        atexit.register(self.stop)
        self.client.wait_for_ready(TIMEOUT)
        self.cells = {}
        if scripted:
            self.run("declare const script: any;")

    def stop(self):
        self.client.stop_channels()
        if self.manager.has_kernel:
            self.manager.shutdown_kernel()

    def cell(self, message_id):
        return self.cells.setdefault(message_id, Cell())

    def read_until(self, condition):
        while not condition():
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            self.cell(message["parent_header"].get("msg_id")).receive(message)

    def finish(self, message_id):
        cell = self.cell(message_id)
        while cell.reply is None:
            message = self.client.get_shell_msg(timeout=TIMEOUT)
            self.cell(message["parent_header"]["msg_id"]).reply = message["content"]
        self.read_until(lambda: cell.is_idle)
        return cell

    def run(self, code, **options):
        return self.finish(self.client.execute(code, **options))

    def begin(self, code):
        """Returns once the cell has shown something."""
        message_id = self.client.execute(code)
        self.read_until(lambda: self.cell(message_id).outputs)
        return message_id

    def interrupt(self, code):
        message_id = self.begin(code)
        self.manager.interrupt_kernel()
        return self.finish(message_id)

    def send(self, kind, **content):
        message = self.client.session.msg(kind, content)
        self.client.shell_channel.send(message)
        return self.cell(message["header"]["msg_id"])

    def host_log(self):
        path = self.folder / "host.log"
        return path.read_text().splitlines() if path.exists() else []


@functools.cache
def shared_kernel(scripted):
    return Kernel(scripted)


class KernelTest(unittest.TestCase):
    scripted = True
    maxDiff = None

    def setUp(self):
        self.kernel = shared_kernel(self.scripted)

    def shows(self, *cells):
        """Runs cells that must succeed, and returns the last one's outputs."""
        for code in cells:
            cell = self.kernel.run(code)
            self.assertEqual(cell.reply["status"], "ok", json.dumps(cell.reply, indent=1))
        return cell.texts

    def fails(self, code):
        """Runs a cell that must fail, and returns its outputs with its number as N."""
        cell = self.kernel.run(code)
        self.assertEqual(cell.reply["status"], "error", cell.texts)
        return [text.replace(f"Cell [{cell.reply['execution_count']}]", "Cell [N]") for text in cell.texts]
