import { existsSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { defaultDataFolder, prepareDataFolder } from './data-folder.ts';

const EXT4 = 0xef53;

afterEach(() => void vi.unstubAllEnvs());

test.for([
  { name: 'NFS', type: 0x6969 },
  { name: 'Lustre', type: 0x0bd00bd0 },
  { name: 'CIFS', type: 0xff534d42 },
  // As a kernel with a signed 32-bit field reports it.
  { name: 'CIFS', type: 0xff534d42 | 0 },
])('a folder on $name is refused before it is made, with the remedy', ({ name, type }) => {
  const mount = temporaryFolder();
  const typeOf = (folder: string) => (folder === mount ? type : EXT4);

  expect(() => prepareDataFolder(path.join(mount, 'not/yet'), typeOf)).toThrow(
    new RegExp(`is on ${name}, .*--data-dir`),
  );
  expect(existsSync(path.join(mount, 'not'))).toBe(false);
});

test('a folder on local disk is made for its owner alone', () => {
  const folder = path.join(temporaryFolder(), 'not/yet');
  prepareDataFolder(folder, () => EXT4);

  expect(statSync(folder).mode & 0o777).toBe(0o700);
});

test('a file in the way is named', () => {
  const file = path.join(temporaryFolder(), 'file');
  writeFileSync(file, '');

  expect(() => prepareDataFolder(file, () => EXT4)).toThrow(/cannot create the data folder: .*file/);
});

test('the default follows XDG_STATE_HOME', () => {
  const state = temporaryFolder();
  vi.stubEnv('XDG_STATE_HOME', state);

  expect(defaultDataFolder(() => EXT4)).toBe(path.join(state, 'rankwatch'));
});
