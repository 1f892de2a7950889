import type { ISessionContext } from "@jupyterlab/apputils";
import { type Kernel, KernelMessage } from "@jupyterlab/services";
import { type JSONObject, UUID } from "@lumino/coreutils";
import { Signal } from "@lumino/signaling";
import {
  COMM_TARGET,
  type CommReply,
  type CommRequest,
  type KernelRequest,
} from "../../../kernel-lib/src/protocol/comm";

const KERNEL_NAME = "hop-inspector";
const ANSWERING: Kernel.Status[] = ["idle", "busy"];

/** The way to a kernel's layers. */
export interface RequestChannel {
  readonly isReady: boolean;
  /** The kernel has come or gone. Whatever it said before no longer holds. */
  readonly changed: Signal<RequestChannel, void>;
  /** The notebook or console is closing. This is the last moment to send anything. */
  readonly closing: Signal<RequestChannel, void>;
  request(request: KernelRequest, signal?: AbortSignal, onEvent?: (event: unknown) => void): Promise<unknown>;
}

/**
 * One comm to the kernel of a notebook or console, if that kernel is ours. It never starts one.
 *
 * It sends the comm's messages itself: JupyterLab gives its comm objects to only one connection per
 * kernel, so a console that shares a notebook's kernel would get none.
 */
export class KernelLink implements RequestChannel {
  private static readonly links = new WeakMap<ISessionContext, KernelLink>();

  static of(context: ISessionContext): KernelLink {
    const link = KernelLink.links.get(context) ?? new KernelLink(context);
    KernelLink.links.set(context, link);
    return link;
  }

  readonly changed: RequestChannel["changed"] = new Signal(this);
  readonly closing: RequestChannel["closing"] = new Signal(this);
  private kernel: Kernel.IKernelConnection | null = null;
  private commId: string | null = null;
  private lastId = 0;
  private readonly pending = new Map<number, (reply: CommReply) => void>();

  private constructor(private readonly context: ISessionContext) {
    context.kernelChanged.connect(this.followKernel, this);
    context.statusChanged.connect(this.followKernel, this);
    context.connectionStatusChanged.connect(this.followKernel, this);
    context.iopubMessage.connect(this.receive, this);
    context.disposed.connect(() => this.closing.emit());
    this.followKernel();
  }

  get isReady(): boolean {
    return this.kernel !== null;
  }

  request(
    request: KernelRequest,
    signal?: AbortSignal,
    onEvent?: (event: unknown) => void,
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = ++this.lastId;
      const abort = (): void => {
        this.pending.delete(id);
        if (this.kernel) this.send({ cancel: id });
        reject(signal?.reason);
      };
      this.send({ id, request });
      signal?.addEventListener("abort", abort, { once: true });
      this.pending.set(id, (reply) => {
        if ("event" in reply) return onEvent?.(reply.event);
        this.pending.delete(id);
        signal?.removeEventListener("abort", abort);
        if ("error" in reply) reject(new Error(reply.error));
        else resolve(reply.result);
      });
    });
  }

  private followKernel(): void {
    const kernel = this.context.session?.kernel;
    const usable =
      kernel?.name === KERNEL_NAME &&
      kernel.connectionStatus === "connected" &&
      ANSWERING.includes(kernel.status);
    const next = usable ? kernel : null;
    if (next === this.kernel) return;
    this.kernel = next;
    this.forgetComm();
    this.changed.emit();
  }

  private forgetComm(): void {
    this.commId = null;
    for (const [id, settle] of [...this.pending]) settle({ id, error: "The kernel stopped answering." });
  }

  private receive(_context: ISessionContext, message: KernelMessage.IMessage): void {
    if (KernelMessage.isCommMsgMsg(message) && message.content.comm_id === this.commId) {
      const reply = message.content.data as unknown as CommReply;
      this.pending.get(reply.id)?.(reply);
    } else if (KernelMessage.isCommCloseMsg(message) && message.content.comm_id === this.commId) {
      this.forgetComm();
    }
  }

  private send(request: CommRequest): void {
    const { kernel } = this;
    if (!kernel) throw new Error("The kernel is not running.");
    const envelope = { channel: "shell", session: kernel.clientId, username: kernel.username } as const;
    // The kernel sends no status around comm messages, so their futures would never finish.
    const post = (message: KernelMessage.ICommOpenMsg<"shell"> | KernelMessage.ICommMsgMsg<"shell">): void =>
      kernel.sendShellMessage<"comm_open" | "comm_msg">(message).dispose();

    if (this.commId === null) {
      this.commId = UUID.uuid4();
      const content = { comm_id: this.commId, target_name: COMM_TARGET, data: {} };
      post(
        KernelMessage.createMessage<KernelMessage.ICommOpenMsg<"shell">>({
          ...envelope,
          msgType: "comm_open",
          content,
        }),
      );
    }
    const content = { comm_id: this.commId, data: request as unknown as JSONObject };
    post(
      KernelMessage.createMessage<KernelMessage.ICommMsgMsg<"shell">>({
        ...envelope,
        msgType: "comm_msg",
        content,
      }),
    );
  }
}
