import { writeSync } from "node:fs";
import { messageOf } from "../errors";
import type { Host } from "../session/host";
import { packageVersion } from "../system/package-version";
import { type CodeAtCursor, complete, hover, isComplete } from "./assistance";
import { CellQueue, type ExecuteRequest } from "./cell-queue";
import { type CommMessage, Comms } from "./comms";
import { Compiler } from "./compiler/compiler";
import { KERNEL_NAME } from "./kernelspec";
import { Evaluator } from "./runtime/evaluator";
import { describeError } from "./traceback";
import { Connection } from "./wire/connection";
import { PROTOCOL_VERSION, type Request } from "./wire/message";

export interface Library {
  /** Globals in every cell. Each is also an export of the package, which gives it its type. */
  globals: object;
  /** What `import … from "hop-inspector"` gives. */
  exports: object;
}

function kernelInfo(): object {
  const version = packageVersion();
  return {
    status: "ok",
    protocol_version: PROTOCOL_VERSION,
    implementation: KERNEL_NAME,
    implementation_version: version,
    banner: `Hop Inspector ${version}: TypeScript on Node ${process.versions.node}`,
    help_links: [],
    language_info: {
      name: "typescript",
      version: "5.0",
      mimetype: "text/typescript",
      file_extension: ".ts",
      codemirror_mode: "typescript",
      pygments_lexer: "typescript",
    },
  };
}

/** Goes to Jupyter's log, where `process.stderr` would go to a cell. */
function log(error: unknown): void {
  writeSync(2, `${KERNEL_NAME}: ${messageOf(error)}\n`);
}

/** A Jupyter kernel. It takes over the process: its output, its stray errors and its exit. */
export class Kernel {
  private readonly connection: Connection;
  private readonly compiler: Compiler;
  private readonly evaluator: Evaluator;
  private readonly cells: CellQueue;
  private readonly comms: Comms;
  private closing: Promise<void> | undefined;

  constructor(
    connectionFile: string,
    private readonly host: Host,
    library: Library,
  ) {
    this.connection = new Connection(connectionFile);
    this.compiler = new Compiler(Object.keys(library.globals));
    const modules = new Map([
      ["hop-inspector", (): unknown => library.exports],
      ["tslab", (): unknown => this.cells.loadTslab()],
    ]);
    this.evaluator = new Evaluator(this.compiler, this.connection.interrupts, library.globals, modules);
    this.cells = new CellQueue(this.connection, host, this.evaluator);
    this.comms = new Comms(this.connection, host);
  }

  start(): void {
    // Deep enough to reach the user's line from inside the library.
    Error.stackTraceLimit = 50;
    this.connection.listen({
      request: (request) => void this.handle(request).catch(log),
      lost: (error) => void (error ? this.crash(error) : this.exit()),
    });
    process.on("SIGINT", () => this.cells.interrupt());
    process.on("SIGTERM", () => void this.exit());
    this.connection.status("starting");
    this.host.warmUp();
  }

  private async handle(request: Request): Promise<void> {
    const { header } = request;
    switch (header.msg_type) {
      case "execute_request":
        return this.cells.add(request as ExecuteRequest);
      // A status around these would make a running cell look idle, and slows each round trip.
      case "comm_open":
      case "comm_msg":
      case "comm_close":
        return this.comms.handle(request as CommMessage);
    }
    this.connection.status("busy", header);
    const reply = await this.answer(request).catch((error: unknown) => ({
      status: "error",
      ...describeError(error, this.evaluator.sources),
    }));
    this.connection.reply(request, reply);
    // The front end waits for this idle status, so it is followed by the truth.
    this.connection.status("idle", header);
    if (this.cells.running) this.connection.status("busy", this.cells.running);
    if (header.msg_type === "shutdown_request") await this.exit();
  }

  private async answer({ header, content }: Request): Promise<object> {
    switch (header.msg_type) {
      case "kernel_info_request":
        return kernelInfo();
      case "complete_request":
        return complete(this.compiler, content as CodeAtCursor);
      case "inspect_request":
        return hover(this.compiler, content as CodeAtCursor);
      case "is_complete_request":
        return isComplete(this.compiler, content as CodeAtCursor);
      case "history_request":
        return { status: "ok", history: [] };
      case "comm_info_request":
        return { status: "ok", comms: this.comms.list((content as { target_name?: string }).target_name) };
      case "interrupt_request":
        // Otherwise the cell has met the interrupt by itself, and the next one may be running.
        if (this.connection.interrupts.requested) this.cells.interrupt();
        return { status: "ok" };
      case "shutdown_request":
        await this.closeHost();
        return { status: "ok", restart: (content as { restart?: boolean }).restart ?? false };
      default:
        throw new Error(`This kernel does not know the message "${header.msg_type}".`);
    }
  }

  private closeHost(): Promise<void> {
    this.cells.stop();
    return (this.closing ??= this.host.close().catch(log));
  }

  private async exit(): Promise<void> {
    await this.closeHost();
    await this.connection.close();
    process.exit(0);
  }

  private async crash(error: Error): Promise<void> {
    log(error);
    await this.closeHost();
    process.exit(1);
  }
}
