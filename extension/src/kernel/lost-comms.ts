/**
 * The comms that a kernel may still have from before a broken connection or a reload of this tab. They hold
 * leases and a selection there, so the next link to that kernel closes them.
 */
function keyOf(kernelId: string): string {
  return `hop-inspector:lost-comms:${kernelId}`;
}

export function loseComm(kernelId: string, commId: string): void {
  sessionStorage.setItem(keyOf(kernelId), [...takeLostComms(kernelId), commId].join(" "));
}

export function takeLostComms(kernelId: string): string[] {
  const ids = sessionStorage.getItem(keyOf(kernelId))?.split(" ") ?? [];
  sessionStorage.removeItem(keyOf(kernelId));
  return ids;
}
