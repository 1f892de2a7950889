"""Runs this folder's tests and writes their counts, as JSON, to the file named."""

import json
import sys
import unittest
from pathlib import Path

tests = unittest.defaultTestLoader.discover(str(Path(__file__).resolve().parent))
result = unittest.TextTestRunner().run(tests)
# Several subtests of one test can fail.
failed = len({getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors})
passed = max(result.testsRun - len(result.skipped) - failed, 0)
Path(sys.argv[1]).write_text(json.dumps({"passed": passed, "failed": failed}))
sys.exit(not result.wasSuccessful())
