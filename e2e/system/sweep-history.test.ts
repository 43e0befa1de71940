import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeSlowdown } from '../support/osu-files.ts';
import { test } from './fixture.ts';

test('a regression is renamed with its sweep, and no export has it once it is accepted', async ({
  sandbox,
}) => {
  await sandbox.up();
  await sandbox.json('import', '--sweep', 'old', ...writeSlowdown(sandbox.folder));
  const regressions = [{ sizes: [8] }];
  expect(await sandbox.json('sweep', 'rename', 'old', 'new')).toMatchObject({
    name: 'new',
    regressions,
    latest: { regressions },
  });

  await sandbox.json('sweep', 'accept', 'new');
  expect(await sandbox.json('sweep', 'show', 'new', '--junit', 'out.xml', '--csv', 'out.csv')).toMatchObject({
    regressions: [],
    accepted: [{ sizes: [8], by: expect.any(String), at: expect.any(Number) }],
  });
  expect(readFileSync(join(sandbox.folder, 'out.xml'), 'utf8')).toMatch(
    /failures="0".*latency at 8 B: 1300.13 us/s,
  );
  expect(readFileSync(join(sandbox.folder, 'out.csv'), 'utf8')).toMatch(
    /,imported,0,0,latency,8,1300.13,us,false\r\n$/,
  );
});
