"""Jupyter's own conformance tests."""

import harness
import jupyter_kernel_test


class Protocol(jupyter_kernel_test.KernelTests):
    kernel_name = "hop-inspector"
    language_name = "typescript"
    file_extension = ".ts"

    code_hello_world = "console.log('hello, world')"
    code_stderr = "console.error('oops')"
    code_generate_error = "throw new Error('oops')"
    code_execute_result = [{"code": "6 * 7", "result": "42"}, {"code": "await 1n", "result": "1n"}]
    code_display_data = [
        {"code": "import { display } from 'tslab'; display.html('<b>x</b>')", "mime": "text/html"}
    ]
    code_inspect_sample = "loadPipeline"
    completion_samples = [
        {"text": "loadPipel", "matches": {"loadPipeline"}},
        {"text": "Math.flo", "matches": {"floor"}},
    ]
    complete_code_samples = ["1", "const a = [1]"]
    incomplete_code_samples = ["function f() {", "const a = [1,"]

    # The kernel has no pager, history or clearing call for these to test.
    test_pager = test_history = test_clear_output = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The suite's time limits assume a warm compiler.
        cls.kc.execute_interactive("", timeout=harness.TIMEOUT)
