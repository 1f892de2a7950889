from harness import KernelTest


class AcrossCells(KernelTest):
    def test_redeclaration_changes_value_and_type(self):
        self.assertEqual(self.shows("const a = 1", "const a = 'x'", "a.toUpperCase()"), ["'X'"])

    def test_assignment_is_seen_by_the_declaring_cell(self):
        cells = ["let n = 1; const next = () => ++n", "n = 10", "next(); n++; [n, next()]"]
        self.assertEqual(self.shows(*cells), ["[ 12, 13 ]"])

    def test_function_sees_a_redeclared_variable(self):
        cells = ["const k = 1", "function getK() { return k }", "const k = getK() + 1; getK()"]
        self.assertEqual(self.shows(*cells), ["2"])

    def test_classes_and_interfaces(self):
        cells = [
            "interface Named { name: string }\nabstract class Base implements Named { constructor(public name: string) {} }",
            "class Town extends Base { #size = 3; get size() { return this.#size } }",
            "const town: Named = new Town('Olten'); [town instanceof Base, town.name, (town as Town).size]",
        ]
        self.assertEqual(self.shows(*cells), ["[ true, 'Olten', 3 ]"])

    def test_enums_and_namespaces(self):
        cells = [
            "enum Colour { Red, Green }\nconst enum Size { Big = 5 }\nnamespace Units { export const km = 1000 }",
            "enum Other { Same = Colour.Green }",
            "[Colour[1], Size.Big, Other.Same, Units.km]",
        ]
        self.assertEqual(self.shows(*cells), ["[ 'Green', 5, 1, 1000 ]"])

    def test_type_and_value_of_one_name(self):
        self.assertEqual(self.shows("const Both = 4", "type Both = number; const b: Both = Both; b"), ["4"])

    def test_bigint_and_destructuring(self):
        cells = ["const [big, { x = 2n, ...rest }] = [2n ** 64n, { x: undefined, y: 1 }]", "[big + x, rest]"]
        self.assertEqual(self.shows(*cells), ["[ 18446744073709551618n, { y: 1 } ]"])

    def test_shorthand_property(self):
        self.assertEqual(self.shows("const short = 1", "({ short })"), ["{ short: 1 }"])

    def test_shorthand_assignment(self):
        cells = ["let p = 0, q = 0", "({ p, q = 7 } = { p: 5, q: undefined }); [p, q] = [q, p]", "[p, q]"]
        self.assertEqual(self.shows(*cells), ["[ 7, 5 ]"])

    def test_renaming_destructuring(self):
        self.assertEqual(self.shows("const earlier = { a: 3 }", "const { a: b } = earlier", "b"), ["3"])

    def test_for_await(self):
        cells = [
            "async function* count() { try { yield 1; yield 2; yield 3 } finally { console.log('closed') } }",
            "for await (const each of count()) { console.log(each); if (each > 1) break }\n"
            "for await (const each of [Promise.resolve(9)]) console.log(each)",
        ]
        self.assertEqual("".join(self.shows(*cells)), "1\n2\nclosed\n9\n")

    def test_top_level_await(self):
        self.assertEqual(self.shows("const late = await Promise.resolve(4)", "late * 2"), ["8"])

    def test_inner_names_are_left_alone(self):
        code = "name: for (const name of [2]) break name; ((name) => ({ name }).name + class { static name2 = name }.name2)(5)"
        self.assertEqual(self.shows("const name = 'outer'", code), ["10"])

    def test_variables_stay_off_the_global_object(self):
        self.assertEqual(self.shows("const URL = 1", "[URL, typeof globalThis.URL]"), ["[ 1, 'function' ]"])

    def test_exports_are_plain_declarations(self):
        cells = ["export const e = 1; export function f() { return 2 }; export class G {}", "e + f()"]
        self.assertEqual(self.shows(*cells), ["3"])

    def test_types_that_cannot_be_written_down(self):
        code = "function make() { class Local { private b = 2; a = 1 }; return new Local() }; const made = make()"
        self.assertEqual(self.shows(code, "made.a"), ["1"])

    def test_node_20_methods(self):
        self.assertEqual(self.shows("[3, 1, 2].toSorted().findLast((each) => each < 3)"), ["2"])

    def test_failed_cell_keeps_what_it_reached(self):
        self.shows("const kept = 'old'")
        self.fails("const reached = 1, kept: number = JSON.parse('{'); const unreached = 2")
        self.assertEqual(self.shows("[reached, kept.toUpperCase()]"), ["[ 1, 'OLD' ]"])
        self.assertIn("Cannot find name 'unreached'", self.fails("unreached")[0])


class Imports(KernelTest):
    def write(self, name, text):
        (self.kernel.folder / name).write_text(text)

    def test_node_modules(self):
        cells = [
            "import path, { basename as base, type ParsedPath } from 'node:path'; import * as os from 'os'",
            "const parsed: ParsedPath = path.parse('a.b'); [parsed.ext, base('c'), typeof os.cpus]",
        ]
        self.assertEqual(self.shows(*cells), ["[ '.b', 'c', 'function' ]"])

    def test_node_modules_are_typed(self):
        self.assertIn("not assignable", self.fails("import { extname } from 'node:path'; extname(1)")[0])

    def test_dynamic_import_and_require(self):
        self.assertEqual(self.shows("(await import('node:os')).EOL === require('os').EOL"), ["true"])

    def test_local_files_and_their_edits(self):
        code = "import { answer } from './outer'; answer"
        self.assertIn("Cannot find module './outer'", self.fails(code)[0])
        self.write("inner.ts", "export const half: number = 21")
        self.write("outer.ts", "import { half } from './inner.js'; export const answer = half + half")
        self.assertEqual(self.shows(code), ["42"])
        self.write("inner.ts", "export const half = 'ab'")
        self.assertEqual(self.shows(code + ".toUpperCase()"), ["'ABAB'"])

    def test_json_and_javascript(self):
        self.write("data.json", '{ "size": 3 }')
        self.write("plain.js", "exports.twice = (n) => n * 2")
        self.write("modern.mjs", "export default 10")
        code = "import data from './data.json'; import { twice } from './plain'; import ten from './modern.mjs'; twice(data.size) + ten"
        self.assertEqual(self.shows(code), ["16"])

    def test_error_in_a_local_file(self):
        self.write("faulty.ts", "interface Gone {}\n\nexport function fail() {\n  throw new Error('no')\n}")
        lines = self.fails("import { fail } from './faulty'\nfail()")[0].split("\n")
        self.assertRegex(lines[1], r"faulty\.ts, line 4: throw new Error\('no'\)$")
        self.assertEqual(lines[2], "  at Cell [N], line 2: fail()")


class Values(KernelTest):
    def test_undefined_shows_nothing_and_null_does(self):
        self.assertEqual(self.shows("undefined"), [])
        self.assertEqual(self.shows("// a comment"), [])
        self.assertEqual(self.shows("null"), ["null"])

    def test_promise_is_awaited(self):
        self.assertEqual(self.shows("new Promise((resolve) => setTimeout(resolve, 10, 5))"), ["5"])

    def test_rich_display(self):
        [output] = self.kernel.run("Promise.resolve(script.shown('map'))").outputs
        self.assertEqual((output["kind"], output["data"]["text/html"]), ("execute_result", "map"))

    def test_large_value_is_cut(self):
        [text] = self.shows("Object.fromEntries(Array.from({ length: 50_000 }, (_, i) => ['key' + i, i]))")
        self.assertLess(len(text), 101_000)
        self.assertRegex(text, r"\.\.\. \d+ more characters$")

    def test_no_output_is_lost_or_reordered(self):
        cell = self.kernel.run("for (let i = 0; i < 5000; i++) (i % 2 ? console.error : console.log)(i)")
        self.assertEqual("".join(cell.texts).split(), [str(i) for i in range(5000)])

    def test_endless_output_is_cut(self):
        texts = self.shows("for (let i = 0; i < 30; i++) console.log('x'.repeat(1e6))")
        self.assertEqual(len("".join(texts[:-1])), 10_000_000)
        self.assertIn("cut off", texts[-1])


class Errors(KernelTest):
    def test_compile_error(self):
        self.assertEqual(
            self.fails("console.log('never')\nconst wrong: number = 'x'"),
            [
                "CompileError: Cell [N], line 2: Type 'string' is not assignable to type 'number'.\n"
                "    const wrong: number = 'x'\n"
                "          ^^^^^"
            ],
        )

    def test_unfinished_cell(self):
        self.assertRegex(self.fails("const open = [1,")[0], r"^CompileError: Cell \[N\], line 1: ")

    def test_lines_are_the_users_across_cells(self):
        first = self.kernel.run(
            "interface Gone {\n  a: 1\n}\n\nfunction boom() {\n\n  throw new RangeError('far')\n}"
        )
        self.assertEqual(
            self.fails("type Also = 1\n\nawait null\nboom()"),
            [
                "RangeError: far\n"
                f"  at Cell [{first.reply['execution_count']}], line 7: throw new RangeError('far')\n"
                "  at Cell [N], line 4: boom()"
            ],
        )

    def test_rejection_from_node_points_at_its_await(self):
        [text] = self.fails("import { readFile } from 'node:fs/promises'\n\nawait readFile('absent')")
        self.assertRegex(text, r"^Error: ENOENT.*\n  at Cell \[N\], line 3: await readFile\('absent'\)$")

    def test_message_names_an_earlier_variable_as_the_user_does(self):
        self.shows("const thing: any = {}")
        self.assertRegex(self.fails("thing()")[0], "^TypeError: thing is not a function")
        self.assertRegex(self.fails("thing.go()")[0], "^TypeError: thing.go is not a function")

    def test_thrown_values_and_causes(self):
        self.assertEqual(self.fails("throw null"), ["Error: null"])
        self.assertIn(
            "Caused by: inner", self.fails("throw new Error('outer', { cause: new Error('inner') })")[0]
        )

    def test_a_last_expression_that_rejects_is_reported_once(self):
        outputs = self.fails("Promise.reject(new Error('refused'))")
        self.assertEqual(len(outputs), 1, outputs)
        self.assertRegex(outputs[0], r"^Error: refused")

    def test_stray_errors_leave_the_kernel_alive(self):
        code = """Promise.reject(new Error('lost')); setTimeout(() => { throw new Error('late') })
            await new Promise((resolve) => setTimeout(resolve, 50, 'alive'))"""
        text = "".join(self.shows(code))
        self.assertRegex(text, r"(?s)^Unhandled rejection: Error: lost.*Uncaught Error: late.*'alive'$")
