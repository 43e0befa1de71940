import {
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  closeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { publish } from './publish.js';

function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-publish-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

test('a process that has the old library open keeps the old bytes', () => {
  const target = folderWith({ 'probe.so': 'old' });
  const held = openSync(join(target, 'probe.so'), 'r');
  publish(folderWith({ 'probe.so': 'new' }), target);
  expect(readFileSync(held, 'utf8')).toBe('old');
  expect(readFileSync(join(target, 'probe.so'), 'utf8')).toBe('new');
  closeSync(held);
});

test('an unchanged file is left alone', () => {
  const target = folderWith({ 'probe.so': 'same' });
  const before = statSync(join(target, 'probe.so')).ino;
  publish(folderWith({ 'probe.so': 'same' }), target);
  expect(statSync(join(target, 'probe.so')).ino).toBe(before);
});

test("stale files go, and other parts' files stay", () => {
  const target = folderWith({ 'old.js': '', 'addons/old.node': '', 'web/index.html': '' });
  publish(folderWith({ 'new.js': '', 'addons/new.node': '' }), target, (name) => name.endsWith('.js'));
  expect(readdirSync(target, { recursive: true, encoding: 'utf8' }).toSorted()).toEqual([
    'addons',
    'addons/new.node',
    'new.js',
    'web',
    'web/index.html',
  ]);
});
