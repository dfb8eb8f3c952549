import axe from 'axe-core';
import type { Page } from 'playwright-core';

/** A colour in transition has any contrast, and on a live page a transition can start at any time. */
const STILL = `*, ::before, ::after { transition: none !important; animation-duration: 0s !important; }`;

/**
 * What axe rates serious or critical, in the page's theme and then in the other, which it leaves on.
 * A change of theme mounts the page anew, so `show` runs for each. It must wait for something that the page shows.
 */
export async function seriousFindings(
  page: Page,
  show: () => Promise<unknown>,
): Promise<string[]> {
  // Before any change of theme. Backstage reads the colour scheme as it starts and listens only later, so it never
  // learns of a change in between.
  await show();
  const first = await page.locator('body').getAttribute('data-theme-mode');
  const findings = await findingsIn(page, `${first}`);

  const other = first === 'dark' ? 'light' : 'dark';
  await page.emulateMedia({ colorScheme: other });
  await page.locator(`body[data-theme-mode=${other}]`).waitFor();
  await show();
  return [...findings, ...(await findingsIn(page, other))];
}

async function findingsIn(page: Page, theme: string): Promise<string[]> {
  await page.getByRole('progressbar').first().waitFor({ state: 'hidden' });
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  const still = await page.addStyleTag({ content: STILL });
  // React Aria's announcements refer to buttons that may have gone since.
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ exclude: '[data-live-announcer]' }, { resultTypes: ['violations'] })
      .then(({ violations }) => ({ violations }))`,
  );
  await still.evaluate(style => style.remove());
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.map(node => `${theme} ${id}: ${node.html} ${node.failureSummary}`),
    );
}
