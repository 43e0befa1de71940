import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../checkout.js';
import { placeCommand } from './command.js';

test('bin/rankwatch runs the command without a front, and is the front once that is built', () => {
  const home = mkdtempSync(join(tmpdir(), 'rankwatch command '));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const file of ['package.json', 'bin/rankwatch.js']) cpSync(join(root, file), join(home, file));
  mkdirSync(join(home, 'dist/native'), { recursive: true });
  writeFileSync(join(home, 'dist/main.js'), "console.log('node', ...process.argv.slice(2));");
  symlinkSync('bin/rankwatch', join(home, 'link'));
  const run = () => execFileSync(join(home, 'link'), ['up'], { encoding: 'utf8' });

  placeCommand(home);
  expect(run()).toBe('node up\n');

  writeFileSync(join(home, 'dist/native/rankwatch'), '#!/bin/sh\necho front "$@"\n');
  placeCommand(home);
  expect(run()).toBe('front up\n');
});
