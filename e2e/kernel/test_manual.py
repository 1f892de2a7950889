"""Follows each page of the manual as a reader would, in a fresh copy of the examples."""

import json
import os
import re
import shlex
import shutil
import subprocess
import unittest
from unittest import mock

from harness import TIMEOUT, Kernel, temporary_folder
from manual import ROOT, examples_of, pages

HOP_HOME = os.environ.get("HOP_HOME")
FAILURE = re.compile(r"\w*(Error|Refusal):")
DECLARATION = re.compile(r"^const (\w+|[\[{].*?[\]}]) =", re.MULTILINE)


class Manual(unittest.TestCase):
    """One kernel serves all pages, since each would take seconds to start."""

    @classmethod
    def setUpClass(cls):
        cls.cache = temporary_folder()
        environment = mock.patch.dict(os.environ, HOP_INSPECTOR_CACHE=str(cls.cache))
        environment.start()
        cls.addClassCleanup(environment.stop)
        for name in ("HOP_HOME", "HOP_CONFIG_FOLDER"):
            os.environ.pop(name, None)
        cls.kernel = Kernel()
        cls.addClassCleanup(cls.kernel.stop)

    def follow(self, page, examples):
        projects = temporary_folder() / "examples"
        shutil.copytree(ROOT / "examples", projects, ignore=shutil.ignore_patterns("output"))
        self.folder = projects / (page.parent.name if page.parents[1].name == "examples" else "swiss-places")
        self.notebook = []
        self.prepare(f"process.chdir({json.dumps(str(self.folder))})")
        self.addCleanup(self.forget, examples)
        for example in examples:
            with self.subTest(example.code):
                if not example.is_cell:
                    self.run_command(example)
                elif not example.needs:
                    self.run_cell(example)
                elif example.needs == "Hop" and HOP_HOME:
                    self.run_with_hop(example)
                else:
                    self.prepare(f"async function typeCheckedOnly() {{\n{example.code}}}")

    def forget(self, examples):
        """No page may lean on another's variables or caches."""
        patterns = DECLARATION.findall("\n".join(example.code for example in examples))
        names = set(re.findall(r"\w+", " ".join(patterns)))
        self.prepare("".join(f"const {name} = Symbol();" for name in names))
        for cache in self.cache.glob("caches/*"):
            shutil.rmtree(cache)

    def prepare(self, code):
        cell = self.kernel.run(code)
        self.assertEqual(cell.reply["status"], "ok", cell.texts)

    def run_cell(self, example):
        cell = self.kernel.run(example.code)
        text = "\n".join(cell.texts)
        self.assertEqual(cell.reply["status"], "error" if FAILURE.match(example.output or "") else "ok", text)
        self.assertTrue(example.is_shown_by(text), text)
        self.save(example.code, cell.outputs)

    def run_with_hop(self, example):
        self.prepare(f"process.env.HOP_HOME = {json.dumps(HOP_HOME)}")
        try:
            self.run_cell(example)
        finally:
            self.prepare("delete process.env.HOP_HOME")

    def save(self, source, outputs):
        """The reader's notebook is analysis.ipynb."""
        saved = [{"output_type": output["kind"], **output} for output in outputs]
        self.notebook.append({"cell_type": "code", "metadata": {}, "source": source, "outputs": saved})
        notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": self.notebook}
        (self.folder / "analysis.ipynb").write_text(json.dumps(notebook))

    def run_command(self, example):
        words = shlex.split(example.code, comments=True)
        start = words.index("hop-inspector")
        variables = dict(word.split("=", 1) for word in words[:start] if word != "npx")
        done = subprocess.run(
            ["node", str(ROOT / "dist" / "cli" / "main.js"), *words[start + 1 :]],
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
        )
        text = done.stdout + done.stderr
        self.assertEqual(done.returncode, int(example.code.partition("# exit code ")[2] or 0), text)
        self.assertTrue(example.is_shown_by(text), text)


def add_test(page):
    if examples := examples_of(page):
        name = re.sub(r"\W", "_", page.relative_to(ROOT).as_posix())
        setattr(Manual, f"test_{name}", lambda self: self.follow(page, examples))


for each in pages():
    add_test(each)
