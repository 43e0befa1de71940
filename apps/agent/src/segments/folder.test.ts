import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createRunFolder, openUserFolder, removeStaleRunFolders } from './folder.ts';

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

test('only the folders of dead agents are cleaned up', () => {
  const folder = useFolder();
  createRunFolder(folder, 'aaaaaaaaaa');
  const lease = path.join(createRunFolder(folder, 'bbbbbbbbbb'), 'lease');
  // The same pid with another start time is another process.
  writeFileSync(lease, readFileSync(lease, 'utf8').replace(/\d+\n/, '1\n'));
  mkdirSync(path.join(folder, 'run-cccccccccc-1'));

  removeStaleRunFolders(folder);
  expect(readdirSync(folder)).toEqual([`run-aaaaaaaaaa-${process.pid}`, 'run-cccccccccc-1']);
});
