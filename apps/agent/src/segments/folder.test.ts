import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { claimRunFolder, openUserFolder, removeStaleRunFolders, runFolderOf } from './folder.ts';

function useFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'rankwatch-segments-'));
  vi.stubEnv('RANKWATCH_DIR', folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return folder;
}

test('a folder that others can write to is refused', () => {
  chmodSync(useFolder(), 0o777);
  expect(openUserFolder).toThrow(/only you can write to; set RANKWATCH_DIR/);
});

const place = (runId: string, isAdoptable: boolean) => ({ runId, tag: 'x', isAdoptable });

function leaveAsIfKilled(folder: string) {
  const lease = path.join(folder, 'lease');
  // The same pid with another start time is another process.
  writeFileSync(lease, readFileSync(lease, 'utf8').replace(/\d+( \d\n)/, '1$1'));
  return folder;
}

test('a folder that cannot be made is refused at once', () => {
  useFolder();
  vi.stubEnv('RANKWATCH_DIR', '/proc/no/such');
  expect(openUserFolder).toThrow(/cannot create/);
});

test("a living agent's folder cannot be claimed, and a dead one's can", () => {
  const user = useFolder();
  const folder = claimRunFolder(user, place('a', true))!;
  expect(claimRunFolder(user, place('a', true))).toBeUndefined();
  leaveAsIfKilled(folder);
  expect(claimRunFolder(user, place('a', true))).toBe(folder);
});

test('only folders that no agent will read again are cleaned up', () => {
  const user = useFolder();
  const left = (id: string, isAdoptable: boolean) =>
    leaveAsIfKilled(claimRunFolder(user, place(id, isAdoptable))!);
  claimRunFolder(user, place('read', false));
  left('dead', false);
  left('recent', true);
  const running = left('running', true);
  writeFileSync(path.join(running, `0-pid${process.pid}-rank0-of1.segment`), '');
  const unclaimed = runFolderOf(user, place('unclaimed', true));
  mkdirSync(unclaimed);
  for (const folder of [running, unclaimed, left('old', true)]) utimesSync(folder, 0, 0);

  removeStaleRunFolders(user, false);
  expect(readdirSync(user).map((name) => name.split('-')[1])).toEqual(['read', 'recent', 'running']);
});
