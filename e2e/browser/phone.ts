import { expect, type Page } from '@playwright/test';

const PHONE = { width: 390, height: 844 };

/** On a phone, neither the page nor its links to the other pages scroll sideways. */
export async function expectFitsPhone(page: Page): Promise<void> {
  const size = page.viewportSize()!;
  await page.setViewportSize(PHONE);
  const overflowing = (): Promise<string[]> =>
    page
      .locator('html, .top-bar nav')
      .evaluateAll((all) =>
        all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName),
      );
  await expect.poll(overflowing).toEqual([]);
  await page.setViewportSize(size);
}
