import type { IPoint } from '../../core/lineage/layout';

const SCALES = { least: 0.08, most: 2 };
const MARGIN = 24;
/** A smaller move of the pointer is part of a click. */
const DRAG_PIXELS = 4;
const KEY_PIXELS = 60;
const ZOOM_STEP = 1.25;

/** Pans and zooms a surface inside its frame. It moves one element, so nothing is drawn again. */
export class Viewport {
  private x = 0;
  private y = 0;
  private scale = 1;

  constructor(
    private readonly frame: HTMLElement,
    private readonly surface: HTMLElement,
    signal: AbortSignal
  ) {
    // What is in the middle stays there. A hidden frame has no size.
    let size = { x: frame.clientWidth, y: frame.clientHeight };
    const sizes = new ResizeObserver(() => {
      const [before, now] = [size, { x: frame.clientWidth, y: frame.clientHeight }];
      if (now.x && now.y) {
        size = now;
        return before.x ? this.move((now.x - before.x) / 2, (now.y - before.y) / 2) : this.fit();
      }
    });
    sizes.observe(frame);
    signal.addEventListener('abort', () => sizes.disconnect());
    frame.addEventListener('pointerdown', event => this.drag(event), { signal });
    frame.addEventListener('wheel', event => this.wheel(event), { signal, passive: false });
    frame.addEventListener('keydown', event => this.press(event), { signal });
    frame.addEventListener('focusin', ({ target }) => this.reveal(target as HTMLElement), {
      signal
    });
  }

  /** Show all of it. Below `least`, show what is around `focus` instead. */
  fit(least = SCALES.least, focus?: IPoint): void {
    const { offsetWidth: width, offsetHeight: height } = this.surface;
    const room = {
      x: this.frame.clientWidth - 2 * MARGIN,
      y: this.frame.clientHeight - 2 * MARGIN
    };
    this.scale = Math.max(least, Math.min(1, room.x / width, room.y / height));
    const offset = (size: number, free: number, wanted = size / 2) => {
      const spare = free - size * this.scale;
      const around = free / 2 - wanted * this.scale;
      return MARGIN + (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, around)));
    };
    [this.x, this.y] = [offset(width, room.x, focus?.x), offset(height, room.y, focus?.y)];
    this.move(0, 0);
  }

  /** Keep a node where it is on the screen, though a new layout has moved it. */
  follow(from: IPoint, to: IPoint): void {
    this.move((from.x - to.x) * this.scale, (from.y - to.y) * this.scale);
  }

  zoom(
    steps: number,
    at = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }
  ): void {
    const scale = Math.min(SCALES.most, Math.max(SCALES.least, this.scale * ZOOM_STEP ** steps));
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.move((this.x - at.x) * growth, (this.y - at.y) * growth);
  }

  private move(right: number, down: number): void {
    [this.x, this.y] = [this.x + right, this.y + down];
    this.surface.style.transform = `translate(${Math.round(this.x)}px, ${Math.round(this.y)}px) scale(${this.scale})`;
  }

  private drag(start: PointerEvent): void {
    if (start.button !== 0) {
      return;
    }
    const ending = new AbortController();
    const { signal } = ending;
    let last = start;
    const onMove = (event: PointerEvent) => {
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last !== start || Math.hypot(right, down) >= DRAG_PIXELS) {
        // From here on the frame gets the click, not the node under the pointer.
        this.frame.setPointerCapture(event.pointerId);
        this.move(right, down);
        last = event;
      }
    };
    window.addEventListener('pointermove', onMove, { signal });
    window.addEventListener('pointerup', () => ending.abort(), { signal });
    window.addEventListener('pointercancel', () => ending.abort(), { signal });
  }

  /** A pinch on a touchpad comes as a wheel with Ctrl. */
  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16;
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.frame.getBoundingClientRect();
      const steps = Math.max(-1, Math.min(1, (-event.deltaY * unit) / 30));
      this.zoom(steps, { x: event.clientX - left, y: event.clientY - top });
    } else {
      this.move(-event.deltaX * unit, -event.deltaY * unit);
    }
  }

  private press(event: KeyboardEvent): void {
    const action = {
      ArrowLeft: () => this.move(KEY_PIXELS, 0),
      ArrowRight: () => this.move(-KEY_PIXELS, 0),
      ArrowUp: () => this.move(0, KEY_PIXELS),
      ArrowDown: () => this.move(0, -KEY_PIXELS),
      '+': () => this.zoom(1),
      '=': () => this.zoom(1),
      '-': () => this.zoom(-1),
      '0': () => this.fit()
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  private reveal(node: HTMLElement): void {
    if (this.surface.contains(node) && node.matches(':focus-visible')) {
      const [inner, outer] = [node, this.frame].map(one => one.getBoundingClientRect());
      const shift = (before: number, after: number) =>
        Math.max(0, before + MARGIN) - Math.max(0, after + MARGIN);
      this.move(
        shift(outer.left - inner.left, inner.right - outer.right),
        shift(outer.top - inner.top, inner.bottom - outer.bottom)
      );
    }
  }
}
