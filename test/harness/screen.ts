import { waitFor } from '@throughline/local-stack';
import type { Locator, Page } from 'playwright-core';

/** The portal's pages as a person with only a keyboard uses them. */
export class Screen {
  constructor(readonly page: Page) {}

  region(name: string): Locator {
    return this.page.getByRole('region', { name, exact: true });
  }

  stage(name: string): Locator {
    return this.page.getByRole('article', { name, exact: true });
  }

  get dialog(): Locator {
    return this.page
      .getByRole('dialog')
      .filter({ hasNot: this.page.getByRole('menu') });
  }

  async see(
    stage: string,
    release: number,
    state = 'Succeeded',
  ): Promise<void> {
    await this.stage(stage)
      .filter({
        has: this.page
          .getByRole('link', { name: `Release ${release} in ${stage}` })
          .first(),
      })
      .getByText(state, { exact: true })
      .waitFor();
  }

  /** Tabs until the focus is on the control, so one that the keyboard cannot reach fails. */
  async press(control: Locator): Promise<void> {
    await this.#reach(control, 'Tab');
    await this.page.keyboard.press('Enter');
  }

  async choose(stage: string, item: string): Promise<void> {
    await this.press(
      this.stage(stage).getByRole('button', { name: `Actions for ${stage}` }),
    );
    await this.#reach(
      this.page.getByRole('menuitem', { name: item }),
      'ArrowDown',
    );
    await this.page.keyboard.press('Enter');
    await this.page.getByRole('menu').waitFor({ state: 'detached' });
  }

  async confirm(action: string): Promise<void> {
    await this.press(this.dialog.getByRole('button', { name: action }));
    await this.dialogCloses();
  }

  /** The focus moves a moment after the dialog has gone, and would upset the next keys. */
  async dialogCloses(): Promise<void> {
    await this.dialog.waitFor({ state: 'detached' });
    await this.focusIsIn(this.page.locator('body'));
  }

  async focusIsIn(part: Locator): Promise<void> {
    await waitFor(
      'the focus to move',
      async () => (await part.locator(':focus').count()) > 0 || undefined,
      { timeoutMs: 10_000 },
    );
  }

  async #reach(control: Locator, key: string): Promise<void> {
    const usable = control.and(this.page.locator(':not([aria-disabled=true])'));
    const find = async () => (await usable.elementHandle())!;
    let element = await find();
    for (let presses = 0; presses < 200; presses++) {
      const { focused, gone } = await element.evaluate(node => ({
        focused: node.ownerDocument.activeElement === node,
        gone: !node.isConnected,
      }));
      if (focused) return;
      // A live page may draw the same control anew.
      if (gone) element = await find();
      else await this.page.keyboard.press(key);
    }
    throw new Error(`${key} never reaches ${control}.`);
  }
}
