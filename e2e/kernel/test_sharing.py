"""Share, open and Run All: the recipient gets the sender's rows, or was told that they would not."""

import json
import os
import shutil
import subprocess
import unittest
import zipfile

from harness import HERE, Kernel, temporary_folder

ROOT = HERE.parents[1]
RESULT = "application/vnd.hop-inspector.result+json"


def command(folder, cache, *arguments):
    environment = {**os.environ, "HOP_INSPECTOR_CACHE": str(cache)}
    line = ["node", str(ROOT / "dist" / "cli" / "main.js"), *arguments]
    done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(done.stderr)
    return done.stdout


def shown(cell):
    """The rows and printed text of a cell, or its error."""
    if cell.reply["status"] != "ok":
        return cell.reply["evalue"]
    results = [output["data"][RESULT] for output in cell.outputs if RESULT in output.get("data", {})]
    printed = "".join(output["text"] for output in cell.outputs if output["kind"] == "stream")
    return [[layer["rows"] for layer in result["layers"]] for result in results], printed


def save(path, codes, cells):
    def saved(output):
        return {"output_type": output["kind"], **{key: output[key] for key in output.keys() - {"kind", "transient"}}}

    content = [
        {"cell_type": "code", "source": code, "metadata": {}, "outputs": [saved(each) for each in cell.outputs]}
        for code, cell in zip(codes, cells)
    ]
    path.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": content}))


class Sharing(unittest.TestCase):
    maxDiff = None

    def start(self, folder, **environment):
        kernel = Kernel(folder=folder, environment={name: str(value) for name, value in environment.items()})
        self.addCleanup(kernel.stop)
        return kernel

    def send(self, steps, **environment):
        """A step is a cell, or what the sender does to the project's folder between cells."""
        project, cache, inbox = temporary_folder() / "project", temporary_folder(), temporary_folder()
        shutil.copytree(ROOT / "examples" / "swiss-places", project)
        kernel = self.start(project, HOP_INSPECTOR_CACHE=cache, TZ="Europe/Zurich", **environment)
        self.codes = [step for step in steps if isinstance(step, str)]
        cells = [cell for step in steps if (cell := kernel.run(step) if step in self.codes else step(project))]
        for cell in cells:
            self.assertEqual(cell.reply["status"], "ok", cell.texts)
        kernel.stop()
        save(project / "n.ipynb", self.codes, cells)
        self.report = command(project, cache, "share", "n.ipynb", str(inbox / "a.zip"))
        self.listed = [line for line in self.report.splitlines() if "cannot repeat" in line]
        shutil.rmtree(project)
        shutil.rmtree(cache)
        self.archive, self.opened = inbox / "a.zip", inbox / "a"
        command(inbox, temporary_folder(), "open", "a.zip")
        self.recipient = self.start(self.opened, HOP_INSPECTOR_CACHE=temporary_folder(), TZ="America/Lima")
        return [shown(cell) for cell in cells]

    def run_all(self):
        return [shown(self.recipient.run(code)) for code in self.codes]

    def test_every_kind_of_call_repeats_whether_it_was_shown_or_not(self):
        sent = self.send(
            [
                'const farNorth = await loadPipeline("north-of.hpl", { parameters: { NORTH: 1250000 } });',
                'const before = await record("north-of.hpl", "Result");\n'
                'diff(before, record(farNorth, "Result"), { key: "id" });',
                'lost("gazetteer.hpl", { from: "Source", to: "Save", key: "id" });',
                'trace("gazetteer.hpl", { name: "Aarberg" });',
                'profile(record("linear.hpl", "Source"));',
                'const quiet = await record("places.hpl", ["Sort places", "Sort cantons"]);',
                'console.log((await replay("places.hpl", { from: "Join" })).layers[0].info.rowCount)',
                'inspect("places.hpl", "Result", { where: { canton: "SO" } })',
                'inspect(farNorth, "Result")',
                'console.log((await record("data/countries.gpkg")).layers[0].info.rowCount)',
                'profile("data/cantons.csv")',
                'const fed = await loadPipeline("places.hpl", { inputs: { "Sort cantons": "data/cantons.csv" } });\n'
                'record(fed, ["Sort places", "Sort cantons"])',
                'inspect(fed, "Join")',
                'sql`select canton_name, count(*) from ${before} join ${"data/cantons.csv"} on code = canton'
                ' group by 1 order by 1`',
            ]
        )
        self.assertEqual(self.listed, [])
        self.assertEqual(self.run_all(), sent)
        self.assertEqual(sum(len(rows) for rows in sent[1][0][0]), 591)

    def test_a_diff_across_an_edit_repeats(self):
        def edit(name, old, new):
            def step(project):
                text = (project / name).read_text()
                self.assertIn(old, text)
                (project / name).write_text(text.replace(old, new))

            return step

        take = 'takes.push(await record("north-of.hpl", "Result")); takes.length'
        by_cell = (
            'import fs from "node:fs";\n'
            'fs.writeFileSync("north-of.hpl", fs.readFileSync("north-of.hpl", "utf8")'
            '.replace(/<default_value>(\\d+)/, (_, north) => `<default_value>${Number(north) + 20000}`));'
        )
        sent = self.send(
            [
                "const takes: Awaited<ReturnType<typeof record>>[] = [];",
                'inspect("north-of.hpl", "Result")',
                take,
                edit("north-of.hpl", "<function>&gt;=", "<function>&lt;"),
                take,
                edit("data/places.csv", "Zermatt", "Praborgne"),
                take,
                by_cell,
                take,
                *(f'diff(takes[{n}], takes[{n + 1}], {{ key: "id" }})' for n in range(3)),
            ]
        )
        self.assertEqual(self.listed, ["The recipient cannot repeat cell 2: north-of.hpl was edited after it ran."])
        self.assertEqual(self.run_all()[2:], sent[2:])
        for results, _ in sent[-3:]:
            self.assertTrue(any(results[0]))

        # What the recipient changes is never answered with the sender's rows.
        edit("north-of.hpl", "<function>&lt;", "<function>&gt;=")(self.opened)
        self.assertIn("places.csv", shown(self.recipient.run(take)))

    def test_a_sample_from_before_a_change_of_its_data_is_listed(self):
        def rename(project):
            data = project / "data/places.csv"
            data.write_text(data.read_text().replace("Zermatt", "Praborgne"))

        sample = 'inspect("north-of.hpl", "Result")'
        self.send([sample, rename, 'record("north-of.hpl", "Result")', sample])
        self.assertEqual(self.listed, ["The recipient cannot repeat cell 1: places.csv changed after it ran."])

    def test_other_parameters_never_get_the_senders_rows(self):
        load = 'const p = await loadPipeline("north-of.hpl", { parameters: { NORTH: 1250000 } });'
        compare = 'diff(record(p, "Result"), "data/places.csv", { key: "id" })'
        self.send([load, 'record(p, "Result")', 'inspect("linear.hpl", "Source")', 'run("linear.hpl")', compare])
        self.assertEqual(len(self.listed), 3)
        self.assertIn("cell 5: It reads data/places.csv", self.listed[2])
        self.assertRegex(self.listed[0], 'cell 3: "Source" reads places.csv.* Record "Source"')
        self.assertIn("cell 4: It writes", self.listed[1])
        self.recipient.run(load.replace("125", "126"))
        self.assertIn("places.csv", shown(self.recipient.run(self.codes[1])))

    def test_a_secret_that_a_cell_gives_stays_out_and_is_not_needed(self):
        def add_pipeline(project):
            steps = {
                "Rows": "<type>RowGenerator</type><limit>2</limit>"
                "<fields><field><name>zip</name><type>String</type><nullif>4512341</nullif></field></fields>",
                "Tell": "<type>GetVariable</type>"
                "<fields><field><name>sent</name><variable>${API_TOKEN}</variable><type>String</type></field></fields>",
                "Drop": "<type>SelectValues</type><fields><remove><name>sent</name></remove></fields>",
            }
            hops = "".join(
                f"<hop><from>{a}</from><to>{b}</to><enabled>Y</enabled></hop>" for a, b in zip(steps, list(steps)[1:])
            )
            transforms = "".join(f"<transform><name>{name}</name>{xml}</transform>" for name, xml in steps.items())
            (project / "p.hpl").write_text(f"<pipeline><info/><order>{hops}</order>{transforms}</pipeline>")

        sent = self.send(
            [
                add_pipeline,
                'const p = await loadPipeline("p.hpl", { parameters: { API_TOKEN: process.env.API_TOKEN! } });',
                'record(p, "Drop")',
                'inspect(p, "Drop")',
                'record(p, "Tell")',
            ],
            API_TOKEN="1234",
        )
        self.assertEqual(sent[3][0], [[[["4512341", "***"]] * 2]])
        self.assertEqual(len(self.listed), 1)
        self.assertRegex(self.listed[0], "cell 4: .* its field sent holds a secret")
        with zipfile.ZipFile(self.archive) as archive:
            self.assertEqual([name for name in archive.namelist() if b'"1234"' in archive.read(name)], [])
        received = self.run_all()
        self.assertEqual(received[:3], sent[:3])
        self.assertIn('"Tell" needs the variable API_TOKEN, which share took out', received[3])

    def test_a_recipient_with_a_password_of_their_own_gets_the_same_diff(self):
        def edit_source(project):
            source = project / "data" / "places.csv"
            source.write_text(source.read_text().replace("Aarberg", "Aarburg"))

        sent = self.send(
            [
                'const p = await loadPipeline("linear.hpl", { parameters: { DB_PASSWORD: process.env.DB_PASSWORD! } });',
                'const before = await record(p, "Source"); await record("north-of.hpl", "Result");',
                edit_source,
                'diff(before, record(p, "Source"), { key: "id" })',
                'inspect("north-of.hpl", "Result")',
            ],
            DB_PASSWORD="canary-1",
        )
        self.assertEqual(len(self.listed), 1)
        self.assertRegex(self.listed[0], "cell 4: It would run from cache-.* places.csv.* changed")
        self.recipient.run('process.env.DB_PASSWORD = "their-own"')
        self.assertEqual(self.run_all()[:3], sent[:3])
        self.assertTrue(any(sent[2][0][0]))
