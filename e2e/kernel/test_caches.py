"""Replay after a restart, and a shared notebook on another machine."""

import json
import os
import shutil
import subprocess
import sys
import unittest

from harness import HERE, TIMEOUT, Kernel, temporary_folder

ROOT = HERE.parents[1]
RESULT = "application/vnd.hop-inspector.result+json"


def copy_of_project():
    folder = temporary_folder()
    for name in ("examples", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


def run_in(folder, cache, *command):
    environment = {**os.environ, "HOP_INSPECTOR_CACHE": str(cache)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(done.stderr)


def run_all(notebook, cache):
    """Runs and saves a notebook, and returns its results."""
    options = ["--execute", "--to=notebook", "--inplace"]
    run_in(notebook.parent, cache, sys.executable, "-m", "nbconvert", *options, notebook.name)
    outputs = [output for cell in json.loads(notebook.read_text())["cells"] for output in cell.get("outputs", [])]
    return [output["data"][RESULT] for output in outputs if RESULT in output.get("data", {})]


def rows_of(results):
    return [[(layer["info"]["stream"], layer["rows"]) for layer in result["layers"]] for result in results]


class Caches(unittest.TestCase):
    maxDiff = None

    def result(self, kernel, code):
        cell = kernel.run(code)
        self.assertEqual(cell.reply["status"], "ok", cell.texts)
        return cell.outputs[-1]["data"][RESULT]

    def test_a_cache_is_deleted_once_no_variable_has_it(self):
        kernel = Kernel()
        self.addCleanup(kernel.stop)
        (kernel.folder / "towns.csv").write_text("id,name\n1,Bern\n")
        delete = 'await (await caches("towns.csv"))[0].delete()'
        self.result(kernel, 'record("towns.csv")')
        self.assertEqual(kernel.run(delete).reply["status"], "ok")
        self.result(kernel, 'const kept = await record("towns.csv"); kept')
        self.assertIn("is open", kernel.run(delete).reply["evalue"])

    def test_examples_replay_after_a_restart_without_their_sources(self):
        project = copy_of_project() / "examples" / "swiss-places"
        starts = {"linear": "Filter", "branch": "Result", "places": "Join"}
        paths = {name: json.dumps(str(project / f"{name}.hpl")) for name in starts}
        kernel = Kernel()
        recorded = {
            name: self.result(kernel, f"(await record({path})).layer('Result')") for name, path in paths.items()
        }

        kernel.manager.restart_kernel()
        kernel.client.wait_for_ready(TIMEOUT)
        shutil.rmtree(project / "data")
        for name, start in starts.items():
            code = f"(await replay({paths[name]}, {{ from: '{start}' }})).layer('Result')"
            self.assertEqual(rows_of([self.result(kernel, code)]), rows_of([recorded[name]]))
        self.assertEqual([each["layers"][0]["info"]["rowCount"] for each in recorded.values()], [964, 1425, 964])
        kernel.stop()

    def test_shared_notebook_gives_the_same_rows_with_no_sources_and_no_other_cache(self):
        command_line = ["node", str(ROOT / "dist" / "cli" / "main.js")]
        sender, senders_cache = copy_of_project(), temporary_folder()
        inbox, recipients_cache = temporary_folder(), temporary_folder()
        sent = run_all(sender / "notebooks" / "share.ipynb", senders_cache)
        run_in(sender, senders_cache, *command_line, "share", "notebooks/share.ipynb", str(inbox / "a.zip"))
        shutil.rmtree(sender)
        shutil.rmtree(senders_cache)

        run_in(inbox, recipients_cache, *command_line, "open", "a.zip")
        received = run_all(inbox / "a" / "notebooks" / "share.ipynb", recipients_cache)
        self.assertEqual(rows_of(received), rows_of(sent))
        self.assertEqual(len(received), 3)
        for result in received:
            self.assertIn("the archive's packed", result["status"]["notes"][0])
