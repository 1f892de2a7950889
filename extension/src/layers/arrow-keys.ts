/** Where an arrow key, Home or End leads from a position in a list; null for any other key. */
export function positionByArrow({ key }: KeyboardEvent, position: number, count: number): number | null {
  if (key === "Home" || key === "End") return key === "Home" ? 0 : count - 1;
  if (key === "ArrowUp" || key === "ArrowLeft") return Math.max(0, position - 1);
  return key === "ArrowDown" || key === "ArrowRight" ? Math.min(count - 1, position + 1) : null;
}

export function moveFocusByArrow(event: KeyboardEvent, controls: HTMLElement[]): void {
  const position = positionByArrow(event, controls.indexOf(event.target as HTMLElement), controls.length);
  if (position === null) return;
  event.preventDefault();
  controls[position].focus();
}
