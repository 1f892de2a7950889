#!/usr/bin/env node
import { defaultSession } from "../session/default-session";
import { runCommandLine } from "./program";

void runCommandLine(defaultSession, process.argv.slice(2)).then((code) => (process.exitCode = code));
