import { messageOf } from "../errors";
import { COMM_TARGET, type CommReply, type CommRequest } from "../protocol/comm";
import type { Host } from "../session/host";
import type { Connection } from "./wire/connection";
import type { Request } from "./wire/message";

export type CommMessage = Request<{ comm_id: string; target_name?: string; data?: unknown }>;

/** Passes the widgets' requests to the host, and its answers back. */
export class Comms {
  /** Each open comm's unanswered requests, by id. */
  private readonly open = new Map<string, Map<number, AbortController>>();

  constructor(
    private readonly connection: Connection,
    private readonly host: Host,
  ) {}

  list(target: string | undefined): Record<string, { target_name: string }> {
    const ids = !target || target === COMM_TARGET ? [...this.open.keys()] : [];
    return Object.fromEntries(ids.map((id) => [id, { target_name: COMM_TARGET }]));
  }

  async handle(message: CommMessage): Promise<void> {
    const { header, content } = message;
    const pending = this.open.get(content.comm_id);
    if (header.msg_type === "comm_close") {
      pending?.forEach((controller) => controller.abort());
      this.open.delete(content.comm_id);
    } else if (header.msg_type === "comm_open" && content.target_name === COMM_TARGET) {
      this.open.set(content.comm_id, pending ?? new Map());
    } else if (pending) {
      await this.answer(message, pending);
    } else {
      this.connection.publish("comm_close", { comm_id: content.comm_id, data: {} }, header);
    }
  }

  private async answer(
    { header, content }: CommMessage,
    pending: Map<number, AbortController>,
  ): Promise<void> {
    const data = (content.data ?? {}) as CommRequest;
    if ("cancel" in data) return pending.get(data.cancel)?.abort();
    const { id, request } = data;
    const controller = new AbortController();
    const reply = (data: CommReply): void => {
      if (!controller.signal.aborted)
        this.connection.publish("comm_msg", { comm_id: content.comm_id, data }, header);
    };
    pending.set(id, controller);
    try {
      const result = await this.host.answer(request, controller.signal, (event) => reply({ id, event }));
      // JSON would drop a `result` that is undefined.
      reply({ id, result: result ?? null });
    } catch (error) {
      reply({ id, error: messageOf(error) });
    } finally {
      pending.delete(id);
    }
  }
}
