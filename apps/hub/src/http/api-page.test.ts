import { expect, test } from 'vitest';
import { startHub } from '../testing/served-hub.ts';
import { apiPage } from './api-page.ts';

test('docs/api.md is what scripts/docs writes', async () => {
  await expect(apiPage((await startHub()).routes)).toMatchFileSnapshot('../../../../docs/api.md');
});
