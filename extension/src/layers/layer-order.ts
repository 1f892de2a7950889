import { positionByArrow } from "../ui/dom";

/** Lets a grip move its item among the item's siblings, by dragging and by arrow keys. */
export function dragToOrder(grip: HTMLElement, item: HTMLElement, move: (position: number) => void): void {
  const items = (): HTMLElement[] => [...(item.parentElement?.children ?? [])] as HTMLElement[];
  let isDragging = false;
  let target: number | null = null;

  /** Marks where the item would land; null for nowhere. */
  function aim(position: number | null): void {
    const own = items().indexOf(item);
    target = position === own ? null : position;
    items().forEach((other, index) => {
      if (index === target) other.dataset.drop = index < own ? "above" : "below";
      else delete other.dataset.drop;
    });
  }

  function setDragging(dragging: boolean): void {
    isDragging = dragging;
    item.classList.toggle("hop-mod-dragged", dragging);
    aim(null);
  }

  grip.addEventListener("pointerdown", ({ button, pointerId }) => {
    if (button !== 0) return;
    grip.setPointerCapture(pointerId);
    setDragging(true);
  });
  grip.addEventListener("pointermove", ({ clientY }) => {
    if (!isDragging) return;
    const position = Math.max(
      0,
      items().findLastIndex((other) => other.getBoundingClientRect().top <= clientY),
    );
    aim(position);
    items()[position].scrollIntoView({ block: "nearest" });
  });
  grip.addEventListener("pointerup", () => {
    const position = target;
    setDragging(false);
    if (position !== null) move(position);
  });
  grip.addEventListener("lostpointercapture", () => setDragging(false));
  grip.addEventListener("keydown", (event) => {
    const position = positionByArrow(event, items().indexOf(item), items().length);
    if (event.key === "Escape" && isDragging) setDragging(false);
    else if (position !== null) move(position);
    else return;
    event.preventDefault();
  });
}
