from harness import KernelTest


class Calls(KernelTest):
    def test_progress_is_updated_in_place_and_removed(self):
        cell = self.kernel.run("script.call('a', { ms: 60 })")
        progress = [
            (each["msg_type"], each["content"]["data"]["text/plain"])
            for each in cell.messages
            if "transient" in each["content"]
        ]
        self.assertEqual(
            progress,
            [("display_data", "a: 0"), ("update_display_data", "a: 20"), ("update_display_data", "a: 40")],
        )
        self.assertEqual(
            [(each["kind"], each["data"]["text/html"]) for each in cell.outputs], [("execute_result", "a")]
        )

    def test_removing_progress_keeps_other_output(self):
        texts = self.shows(
            "console.log('before'); await script.call('a', { ms: 40 }); script.call('b', { ms: 40 })"
        )
        self.assertEqual(texts, ["before\n", "", "b"])

    def test_unconsumed_results_show_once_in_order(self):
        code = "script.call('a', { ms: 40 }); const b = script.call('b'); script.call('c'); 7"
        self.assertEqual(self.shows(code), ["a", "b", "c", "7"])
        self.assertEqual(self.shows("const a = script.call('a'); script.call('b'); a"), ["a", "b"])

    def test_consumed_results_do_not_show(self):
        self.assertEqual(self.shows("const { text } = await script.call('a')"), [])
        self.assertEqual(self.shows("await script.call('a')"), ["a"])

    def test_cell_waits_for_calls_made_by_handlers(self):
        code = "void script.call('a').then(() => { script.call('b', { ms: 40 }) })"
        self.assertEqual(self.shows(code), ["b"])

    def test_unconsumed_failure_fails_the_cell(self):
        texts = self.fails("\nscript.call('a', { fail: 'No file.', partial: true });\nscript.call('b')")
        self.assertEqual(
            texts,
            [
                "part of a",
                "InspectorError: No file.\n  at Cell [N], line 2: script.call('a', { fail: 'No file.', partial: true });",
                "b",
            ],
        )

    def test_awaited_failure_shows_its_result_and_the_line_of_the_call(self):
        texts = self.fails("const c = script.call('a', { fail: 'Bad.', partial: true })\nawait c")
        self.assertEqual(texts[0], "part of a")
        self.assertRegex(texts[1], r"^InspectorError: Bad.\n  at Cell \[N\], line 1: const c = .*$")
        self.assertEqual(len(texts), 2)

    def test_caught_failure_does_not_fail_the_cell(self):
        self.assertEqual(
            self.shows("try { await script.call('a', { fail: 'x', partial: true }) } catch {}"), []
        )
        self.assertEqual(
            self.shows("script.call('a', { fail: 'x' }).catch((error) => error.message)"), ["'x'"]
        )

    def test_failure_that_a_handler_lets_through_fails_the_cell(self):
        [text] = self.fails("void script.call('a', { fail: 'Bad.' }).then(() => 1)")
        self.assertRegex(text, "^InspectorError: Bad.")

    def test_throwing_cell_still_waits_for_its_calls(self):
        texts = self.fails("script.call('a', { ms: 40 }); throw 'stop'")
        self.assertEqual(texts, ["a", "Error: stop"])


class Comms(KernelTest):
    def setUp(self):
        super().setUp()
        self.opening = self.kernel.send("comm_open", comm_id=self.id(), target_name="hop-inspector", data={})

    def request(self, number, layer, **rest):
        data = {"id": number, "request": {"layer": layer, "method": "page", **rest}}
        return self.kernel.send("comm_msg", comm_id=self.id(), data=data)

    def reply(self, asked):
        self.kernel.read_until(lambda: asked.messages)
        return asked.messages[0]["content"]["data"]

    def test_answers_and_errors(self):
        self.assertEqual(self.reply(self.request(1, "a", params=[5])), {"id": 1, "result": [5]})
        self.assertEqual(self.reply(self.request(2, "a")), {"id": 2, "result": None})
        self.assertEqual(self.reply(self.request(3, "missing")), {"id": 3, "error": "No such layer."})

    def test_answers_while_a_cell_runs_without_a_status(self):
        running = self.kernel.begin("script.call('a', { ms: 60_000 })")
        asked = self.request(1, "a", params=1)
        self.assertEqual(self.reply(asked), {"id": 1, "result": 1})
        self.assertFalse(self.kernel.cell(running).is_idle)
        self.kernel.manager.interrupt_kernel()
        self.kernel.finish(running)
        self.assertEqual([each["msg_type"] for each in asked.messages + self.opening.messages], ["comm_msg"])

    def test_cancel_and_close_abort_without_a_reply(self):
        before = self.kernel.host_log().count("request aborted")
        cancelled, orphaned = self.request(1, "slow"), self.request(2, "slow")
        self.kernel.send("comm_msg", comm_id=self.id(), data={"cancel": 1})
        self.shows("1")
        self.assertEqual(self.kernel.host_log().count("request aborted"), before + 1)
        self.kernel.send("comm_close", comm_id=self.id(), data={})
        self.shows("1")
        self.assertEqual(self.kernel.host_log().count("request aborted"), before + 2)
        self.assertEqual(cancelled.messages + orphaned.messages, [])

    def test_other_targets_are_closed_and_ours_listed(self):
        asked = self.kernel.send("comm_open", comm_id="other", target_name="jupyter.widget", data={})
        self.kernel.read_until(lambda: asked.messages)
        self.assertEqual(asked.messages[0]["msg_type"], "comm_close")
        comms = self.kernel.finish(self.kernel.client.comm_info()).reply["comms"]
        self.assertIn(self.id(), comms)
        self.assertNotIn("other", comms)
