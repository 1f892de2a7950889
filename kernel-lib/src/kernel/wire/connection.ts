import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { InterruptFlags } from "./interrupt-flags";
import type { Header, Outgoing, Request } from "./message";

export interface SocketThreadData {
  connectionFile: string;
  interruptMemory: Int32Array;
}

export interface StreamText {
  parent: Header;
  name: "stdout" | "stderr";
  text: string;
}

export type SocketCommand = { message: Outgoing } | { stream: StreamText } | { close: true };
export type SocketEvent = { request: Request } | { orphaned: true };

export interface ConnectionListener {
  request(request: Request): void;
  /** The parent process has died, or the sockets have failed. */
  lost(error?: Error): void;
}

/** The main thread's end of the kernel's sockets. Messages leave in the order given. */
export class Connection {
  readonly interrupts = new InterruptFlags();
  private readonly thread: Worker;

  constructor(connectionFile: string) {
    const workerData: SocketThreadData = { connectionFile, interruptMemory: this.interrupts.memory };
    this.thread = new Worker(join(__dirname, "socket-thread.js"), { workerData });
  }

  listen(listener: ConnectionListener): void {
    this.thread.on("error", (error) => listener.lost(error));
    this.thread.on("message", (event: SocketEvent) =>
      "request" in event ? listener.request(event.request) : listener.lost(),
    );
  }

  reply({ channel, identities, header }: Request, content: object): void {
    const type = header.msg_type.replace(/_request$/, "_reply");
    this.post({ message: { channel, identities, type, parent: header, content: JSON.stringify(content) } });
  }

  publish(type: string, content: object, parent?: Header): void {
    this.post({
      message: { channel: "iopub", identities: [], type, parent, content: JSON.stringify(content) },
    });
  }

  status(state: "starting" | "busy" | "idle", parent?: Header): void {
    this.publish("status", { execution_state: state }, parent);
  }

  /** Text that comes in quick succession is sent as one message. */
  stream(stream: StreamText): void {
    this.post({ stream });
  }

  async close(): Promise<void> {
    this.post({ close: true });
    await once(this.thread, "exit");
  }

  private post(command: SocketCommand): void {
    this.thread.postMessage(command);
  }
}
