import os
import subprocess
import sys
import unittest
from ast import literal_eval
from pathlib import Path

from harness import HERE, TIMEOUT, Kernel, KernelTest, temporary_folder

SLEEP = "const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms)); let ticks = 0"


class Interrupt(KernelTest):
    def assert_stops(self, code):
        self.shows(SLEEP)
        cell = self.kernel.interrupt(f"const before = 'kept'; console.log('go');\n{code};\nticks = -1")
        self.assertEqual(cell.reply["ename"], "Interrupted")
        self.assertEqual([each["kind"] for each in cell.outputs], ["stream", "error"])
        check = "const seen = ticks; await sleep(150); [before, ticks === seen && ticks >= 0]"
        self.assertEqual(self.shows(check), ["[ 'kept', true ]"])

    def test_endless_await(self):
        self.assert_stops("await new Promise(() => {})")

    def test_loop(self):
        self.assert_stops("while (ticks >= 0) {}")

    def test_loop_after_an_await(self):
        self.assert_stops("await sleep(1); try { for (;;) {} } catch { ticks = -1 }")

    def test_recursion_after_an_await(self):
        self.assert_stops(
            "await sleep(1); const fib = (n: number) => (n < 2 ? n : fib(n - 1) + fib(n - 2)); fib(99)"
        )

    def test_loop_that_never_yields_to_the_event_loop(self):
        self.assert_stops("while (ticks >= 0) await null")

    def test_loop_that_catches_everything(self):
        self.assert_stops("while (ticks >= 0) { try { await sleep(10); ticks++ } catch {} }")

    def test_for_await(self):
        self.assert_stops("for await (const _ of require('timers/promises').setInterval(10)) ticks++")

    def test_timers(self):
        self.assert_stops("setInterval(() => ticks++, 10); await new Promise(() => {})")

    @unittest.skipIf(os.name == "nt", "needs a signal")
    def test_code_that_the_kernel_did_not_compile(self):
        self.assert_stops("new Function('for (;;) {}')()")

    def test_background_work_of_other_cells_goes_on(self):
        self.shows(
            SLEEP, "let done = false; const job = (async () => { while (!done) await sleep(10); return 5 })()"
        )
        self.kernel.interrupt("console.log('go'); await job")
        self.assertEqual(self.shows("done = true; await job"), ["5"])

    def test_cancelled_calls_show_their_rows(self):
        slow = "script.call('a', { ms: 60_000, partial: true })"
        for code in [f"{slow}; {slow}", f"try {{ await {slow} }} catch {{ console.log('ran on') }}"]:
            cell = self.kernel.interrupt(code)
            self.assertEqual(cell.reply["status"], "error")
            self.assertEqual(
                [text.split("\n")[0] for text in cell.texts], ["part of a", "InspectorError: Cancelled."]
            )

    def test_interrupt_while_idle_does_nothing(self):
        client = self.kernel.client
        client.control_channel.send(client.session.msg("interrupt_request", {}))
        self.assertEqual(client.get_control_msg(timeout=TIMEOUT)["content"], {"status": "ok"})
        self.assertEqual(self.shows("let sum = 0; for (const n of [1, 2]) sum += n; sum"), ["3"])


class Queue(KernelTest):
    def statuses(self, **options):
        sent = [self.kernel.client.execute(code, **options) for code in ["throw 1", "2", "3"]]
        return [self.kernel.finish(each).reply["status"] for each in sent]

    def test_error_aborts_waiting_cells(self):
        self.assertEqual(self.statuses(), ["error", "aborted", "aborted"])
        self.assertEqual(self.shows("4"), ["4"])

    def test_unless_told_otherwise(self):
        self.assertEqual(self.statuses(stop_on_error=False), ["error", "ok", "ok"])

    def test_silent_cell_shows_and_counts_nothing(self):
        count = self.kernel.run("1").reply["execution_count"]
        cell = self.kernel.run("console.log(1); 2", silent=True)
        self.assertEqual(cell.reply["execution_count"], count)
        self.assertEqual([each["msg_type"] for each in cell.messages], ["status", "status"])

    def test_completion_during_a_cell_leaves_the_kernel_busy(self):
        running = self.kernel.begin("console.log('go'); await new Promise(() => {})")
        self.assertEqual(
            self.kernel.finish(self.kernel.client.complete("Math.flo")).reply["matches"], ["floor"]
        )
        self.assertEqual(
            self.kernel.client.get_iopub_msg(timeout=TIMEOUT)["content"], {"execution_state": "busy"}
        )
        self.kernel.manager.interrupt_kernel()
        self.kernel.finish(running)

    def test_cursor_counts_code_points(self):
        reply = self.kernel.finish(self.kernel.client.complete("'😀😀'.trimSt + 1", 11)).reply
        self.assertEqual(
            (reply["matches"], reply["cursor_start"], reply["cursor_end"]), (["trimStart"], 5, 11)
        )

    def test_unsigned_message_is_ignored(self):
        session = self.kernel.client.session.clone()
        session.key = b"wrong"
        session.send(self.kernel.client.shell_channel.socket, "execute_request", {"code": "const forged = 1"})
        self.assertIn("Cannot find name 'forged'", self.fails("forged")[0])


class Process(unittest.TestCase):
    def test_restart_and_shutdown_close_the_host_even_in_a_loop(self):
        kernel = Kernel(scripted=True)
        kernel.begin("const old = 1; console.log('go'); await null; for (;;) {}")
        process = kernel.manager.provisioner.process
        kernel.manager.restart_kernel()
        self.assertEqual(process.wait(TIMEOUT), 0)
        kernel.client.wait_for_ready(TIMEOUT)
        cell = kernel.run("old")
        self.assertEqual((cell.reply["ename"], cell.reply["execution_count"]), ("CompileError", 1))
        kernel.stop()
        self.assertEqual(kernel.host_log(), ["warm", "closed", "warm", "closed"])

    def test_cell_sent_during_a_restart_keeps_its_output(self):
        kernel = Kernel(scripted=True)
        for _ in range(4):
            kernel.manager.restart_kernel()
            # ZeroMQ subscribes again only while its socket is being read, as a server's always is.
            cell = kernel.finish(kernel.begin("1 + 1"))
            self.assertEqual((cell.messages[0]["content"], cell.texts), ({"execution_state": "busy"}, ["2"]))
        kernel.stop()

    def test_exits_when_its_parent_dies(self):
        code = "import harness, os; k = harness.Kernel(scripted=True); print(ascii(str(k.folder)), flush=True); os._exit(0)"
        # The kernel inherits the pipe, so reading ends only when it has exited.
        environment = {**os.environ, "TMPDIR": str(temporary_folder())}
        output = subprocess.run(
            [sys.executable, "-c", code], cwd=HERE, env=environment, stdout=subprocess.PIPE, timeout=TIMEOUT
        )
        folder = Path(literal_eval(output.stdout.decode()))
        self.assertEqual((folder / "host.log").read_text().split(), ["warm", "closed"])
