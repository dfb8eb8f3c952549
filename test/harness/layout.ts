import type { Locator, Page } from 'playwright-core';

const PHONE = { width: 360, height: 740 };

/** Runs `visit` in a window as wide as a small phone. */
export async function onAPhone(
  page: Page,
  visit: () => Promise<void>,
): Promise<void> {
  const before = page.viewportSize()!;
  await page.setViewportSize(PHONE);
  try {
    await visit();
  } finally {
    await page.setViewportSize(before);
  }
}

/** Each word in `part` that is split over two lines, and each word or control that runs off its side. */
export function layoutFaults(part: Locator): Promise<string[]> {
  return part.evaluate(async root => {
    // A hash can be longer than a line.
    const LONGEST_WORD = 30;
    const SCROLLS_BY_DESIGN = 'pre, [role=log], [data-scrolls-sideways]';
    const page = root.ownerDocument;
    const view = page.defaultView!;
    await page.fonts.ready;
    // A dialog grows into place. Spinners never finish.
    for (const animation of page.getAnimations())
      if (animation.effect?.getComputedTiming().endTime !== Infinity)
        animation.finish();

    const faults = new Set<string>();
    if (page.documentElement.scrollWidth > view.innerWidth)
      faults.add('The page scrolls sideways');
    const edges = root.getBoundingClientRect();
    const runsOff = ({ left, right }: DOMRect) =>
      left < Math.max(0, edges.left) - 1 ||
      right > Math.min(view.innerWidth, edges.right) + 1;
    const within = (
      element: Element | null,
      test: (each: Element) => boolean,
    ): boolean =>
      element !== null &&
      (test(element) || within(element.parentElement, test));
    const isHidden = (element: Element) =>
      !element.checkVisibility() ||
      within(element, each => {
        const { clip, clipPath } = view.getComputedStyle(each);
        return clip.startsWith('rect(0') || clipPath === 'inset(50%)';
      });
    const mayRunOff = (element: Element) =>
      within(
        element,
        each =>
          each.matches(SCROLLS_BY_DESIGN) ||
          view.getComputedStyle(each).textOverflow === 'ellipsis',
      );

    const texts = page.createTreeWalker(root, view.NodeFilter.SHOW_TEXT);
    const range = page.createRange();
    while (texts.nextNode()) {
      const node = texts.currentNode;
      const holder = node.parentElement!;
      if (isHidden(holder)) continue;
      const text = node.textContent!;
      for (const { 0: word, index } of text.matchAll(/[\p{L}\p{N}]+/gu)) {
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        const boxes = Array.from(range.getClientRects()).filter(
          box => box.width > 0,
        );
        const lines = new Set(boxes.map(box => Math.round(box.top)));
        if (lines.size > 1 && word.length <= LONGEST_WORD)
          faults.add(`"${word}" is broken, in "${text}"`);
        if (boxes.some(runsOff) && !mayRunOff(holder))
          faults.add(`"${text}" runs off the edge`);
      }
    }
    for (const control of Array.from(
      root.querySelectorAll('button, input, textarea'),
    ))
      if (
        !isHidden(control) &&
        !mayRunOff(control) &&
        runsOff(control.getBoundingClientRect())
      )
        faults.add(`${control.outerHTML.slice(0, 200)} runs off the edge`);
    return Array.from(faults);
  });
}
