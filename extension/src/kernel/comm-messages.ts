import { type Kernel, KernelMessage } from "@jupyterlab/services";
import type { JSONObject } from "@lumino/coreutils";
import { COMM_TARGET } from "../../../kernel-lib/src/protocol/comm";

export function postComm(
  kernel: Kernel.IKernelConnection,
  msgType: "comm_open" | "comm_msg" | "comm_close",
  id: string,
  data: object = {},
): void {
  if (kernel.isDisposed) return;
  const message = KernelMessage.createMessage<KernelMessage.ICommMsgMsg<"shell">>({
    channel: "shell",
    session: kernel.clientId,
    username: kernel.username,
    // The three have the same form, but for the target's name.
    msgType: msgType as "comm_msg",
    content: {
      comm_id: id,
      data: data as JSONObject,
      ...(msgType === "comm_open" && { target_name: COMM_TARGET }),
    },
  });
  // The kernel sends no status around comm messages, so their futures would never finish.
  kernel.sendShellMessage(message).dispose();
}
