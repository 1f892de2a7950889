import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";

export const PROTOCOL_VERSION = "5.3";

export interface Header {
  msg_id: string;
  msg_type: string;
}

export interface Request<Content = unknown> {
  channel: "shell" | "control";
  /** The routing frames that lead back to the sender. */
  identities: Uint8Array[];
  header: Header;
  metadata: { cellId?: string };
  content: Content;
}

export interface Outgoing {
  channel: Request["channel"] | "iopub";
  identities: Uint8Array[];
  type: string;
  parent: Header | undefined;
  /** As JSON. */
  content: string;
}

const DELIMITER = Buffer.from("<IDS|MSG>");

/** Turns Jupyter's signed frames into messages and back. */
export class MessageCodec {
  private readonly session = randomUUID();
  private readonly algorithm: string;

  constructor(
    private readonly key: string,
    signatureScheme: string,
  ) {
    this.algorithm = signatureScheme.replace(/^hmac-/, "");
  }

  decode(channel: Request["channel"], frames: Buffer[]): Request {
    const start = frames.findIndex((frame) => frame.equals(DELIMITER));
    const [signature, ...parts] = frames.slice(start + 1, start + 6);
    if (start < 0 || parts.length < 4) throw new Error("frames are missing");
    const expected = Buffer.from(this.sign(parts));
    if (signature.length !== expected.length || !timingSafeEqual(signature, expected)) {
      throw new Error("its signature is wrong");
    }
    const header = JSON.parse(parts[0].toString()) as Header;
    if (typeof header.msg_type !== "string") throw new Error("it has no type");
    const identities = frames.slice(0, start).map((frame) => new Uint8Array(frame));
    const [metadata, content] = parts.slice(2).map((part): object => JSON.parse(part.toString()));
    return { channel, identities, header, metadata, content };
  }

  encode({ channel, identities, type, parent, content }: Outgoing): (string | Uint8Array)[] {
    const header = {
      msg_id: randomUUID(),
      msg_type: type,
      session: this.session,
      username: "kernel",
      date: new Date().toISOString(),
      version: PROTOCOL_VERSION,
    };
    const parts = [JSON.stringify(header), JSON.stringify(parent ?? {}), "{}", content];
    const route = channel === "iopub" ? [type] : identities.map((identity) => Buffer.from(identity));
    return [...route, DELIMITER, this.sign(parts), ...parts];
  }

  private sign(parts: (string | Buffer)[]): string {
    if (!this.key) return "";
    const hmac = createHmac(this.algorithm, this.key);
    for (const part of parts) hmac.update(part);
    return hmac.digest("hex");
  }
}
