"""The kernel as installed, on the real library."""

from harness import HERE, KernelTest

API = HERE.parents[1] / "dist" / "session" / "api.js"


def pipeline(rows):
    return f"""<pipeline><info><name>rows</name></info><order/>
      <transform><name>Source</name><type>RowGenerator</type><limit>{rows}</limit><fields>
        <field><name>day</name><type>Date</type><format>yyyy-MM-dd</format><nullif>2024-03-31</nullif></field>
        <field><name>bytes</name><type>Binary</type><nullif>ab</nullif></field>
        <field><name>id</name><type>Integer</type><nullif>9007199254740993</nullif></field>
      </fields></transform></pipeline>"""


class Library(KernelTest):
    scripted = False

    def setUp(self):
        super().setUp()
        (self.kernel.folder / "few.hpl").write_text(pipeline(3))
        (self.kernel.folder / "endless.hpl").write_text(pipeline(10**15))
        self.shows("const few = await loadPipeline('few.hpl')")

    def test_result_is_a_rich_display(self):
        [output] = self.kernel.run("inspect(few, 'Source')").outputs
        self.assertEqual(output["kind"], "execute_result")
        self.assertIn("9007199254740993", output["data"]["text/html"])

    def test_values_are_of_the_cells_realm(self):
        code = """const [row] = await (await inspect(few, 'Source')).layers[0].rows();
            [row.day instanceof Date, row.bytes instanceof Uint8Array, row.id]"""
        self.assertEqual(self.shows(code), ["[ true, true, 9007199254740993n ]"])

    def test_fields_can_be_typed(self):
        cells = [
            "const layer = await sql<{ amount: number }>`select ${1.5} as amount from ${inspect(few, 'Source')}`",
            "let sum = 0; for await (const row of layer.rows()) sum += row.amount",
            "const [{ n }] = await (await sql`select count(*) as n from ${layer}`).rows<{ n: bigint }>()",
            "[sum, n + 1n, (await diff(layer, layer)).counts.added]",
        ]
        self.assertEqual(self.shows(*cells), ["[ 4.5, 4n, 0 ]"])

    def test_library_type_is_declared_after_a_nested_await(self):
        cells = ["const listed = await (await executions()).next()", "String(listed?.location)"]
        self.assertEqual(self.shows(*cells), ["'undefined'"])

    def test_wrong_option_is_a_compile_error(self):
        for options, fault in [("{ mode: 'frist' }", "not assignable"), ("{ sise: 1 }", "does not exist")]:
            self.assertRegex(
                self.fails(f"inspect(few, 'Source', {options})")[0], f"(?s)^CompileError.*{fault}"
            )

    def test_error_repeats_no_password_from_the_cell(self):
        for option in ["parameters", "parameterz"]:
            [text] = self.fails(f"await loadPipeline('no.hpl', {{ {option}: {{ DB_PASSWORD: 'canary' }} }})")
            self.assertIn("DB_PASSWORD: '******'", text)
            self.assertNotIn("canary", text)

    def test_types_last_into_later_cells(self):
        self.shows(
            "const { layers: [layer], status } = await inspect(few, 'Source'); const rows = await layer.rows()"
        )
        for value in ["few", "layer", "status", "layer.fields[0]", "rows[0].day"]:
            self.assertIn("'nothing' does not exist", self.fails(f"{value}.nothing")[0])

    def test_await_before_a_bracket_keeps_the_type(self):
        self.shows("const viewed = await (await inspect(few, 'Source')).layers[0]")
        self.assertIn("'nothing' does not exist on type 'Layer<RowObject>'", self.fails("viewed.nothing")[0])

    def test_every_global_is_typed_and_exported(self):
        [names] = self.shows(f"console.log(Object.keys(require({str(API)!r})).filter((name) => /^[a-z]/.test(name)).join(' '))")
        self.assertIn("inspect", names.split())
        same = ", ".join(f"{name} === library.{name}" for name in names.split())
        self.assertEqual(
            self.shows(f"import * as library from 'hop-inspector'; [{same}].every(Boolean)"), ["true"]
        )
        # Only `any` is assignable to a symbol.
        [faults] = self.fails(
            "\n".join(
                f"null as Awaited<ReturnType<typeof {name}>> satisfies symbol" for name in names.split()
            )
        )
        self.assertEqual(faults.count("does not satisfy"), len(names.split()))

    def test_globals_can_be_shadowed_and_imported_again(self):
        self.assertEqual(self.shows("const run = 5", "run + 1"), ["6"])
        cells = [
            "import { run, type Pipeline } from 'hop-inspector'",
            "const typed: Pipeline = few; typeof run",
        ]
        self.assertEqual(self.shows(*cells), ["'function'"])

    def test_completion_and_hover(self):
        client = self.kernel.client
        self.assertEqual(
            self.kernel.finish(client.complete("inspect(few, 'Source', { mod")).reply["matches"], ["mode"]
        )
        for code, cursor in [("inspect", 3), ("inspect(few, )", 13), ("inspect(", 8)]:
            text = self.kernel.finish(client.inspect(code, cursor)).reply["data"]["text/plain"]
            self.assertRegex(text, r"^(const |function )?inspect.*options\?: InspectOptions")
            self.assertNotIn("import", text)

    def test_errors_show_the_users_line_alone(self):
        for call, cause in [
            ("await loadPipeline('absent.hpl')", "absent.hpl"),
            ("inspect(few, 'Sorce');", "Source"),
        ]:
            *message, place = self.fails(f"\n{call}\nnull")[0].split("\n")
            self.assertIn(cause, "".join(message))
            self.assertNotIn("  at ", "".join(message))
            self.assertEqual(place, f"  at Cell [N], line 2: {call}")

    def test_failure_that_is_caught_late_does_not_fail_the_cell(self):
        code = """const direct = inspect(few, 'Sorce'), derived = inspect(few, 'Sorce').then(() => 1)
            await inspect(few, 'Source');
            (await Promise.allSettled([direct, derived])).map((each) => each.status)"""
        self.assertEqual(self.shows(code), ["[ 'rejected', 'rejected' ]"])

    def test_interrupt_cancels_a_capture(self):
        cell = self.kernel.interrupt(
            "await inspect('endless.hpl', 'Source', { mode: 'last' }); console.log('ran on')"
        )
        self.assertEqual([each["kind"] for each in cell.outputs], ["display_data", "error"])
        self.assertRegex(cell.reply["evalue"], "(?i)cancelled")
        self.assertEqual(self.shows("(await inspect(few, 'Source')).layers.length"), ["1"])
