import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createAddressSpace } from './address-space.ts';

test('an address that is first asked for after its process has ended is found', async () => {
  const child = spawn('cat');
  child.stdin.write('loaded\n');
  await once(child.stdout, 'data');
  const [, start, file] = /^(\w+)-\w+ r-xp .* (\/.*)$/m.exec(
    readFileSync(`/proc/${child.pid}/maps`, 'utf8'),
  )!;
  const locate = createAddressSpace(child.pid!);
  child.stdin.end();
  await once(child, 'close');

  expect(locate(BigInt(`0x${start}`))).toMatchObject({ file });
});
