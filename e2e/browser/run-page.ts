import { expect, type Locator, type Page } from '@playwright/test';

export function verdict(page: Page): Locator {
  return page.getByRole('region', { name: 'Verdict' });
}

export function culprits(page: Page): Locator {
  return verdict(page).getByRole('list', { name: 'Culprits' }).getByRole('link');
}

export function outcome(page: Page): Locator {
  return page.getByRole('status', { name: 'Outcome' });
}

/** Host, state, call, peer, tag, size, source and time waited. */
export function cellsOfRank(page: Page, rank: number): Locator {
  return page
    .getByRole('table', { name: 'Calls by rank' })
    .getByRole('row')
    .filter({ has: page.getByRole('link', { name: new RegExp(`^Rank ${rank}\\b`) }) })
    .getByRole('cell');
}

/** Goes from the run list to its one stuck run, once the finding is proven. */
export async function openStuckRun(page: Page): Promise<void> {
  await page.getByRole('table', { name: 'Stuck runs' }).getByRole('link').click();
  await expect(verdict(page)).toContainText('Proven');
}
