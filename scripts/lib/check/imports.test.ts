import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { importProblems } from './imports.js';

const PACKAGES = ['apps/hub', 'apps/agent', 'packages/core', 'packages/coordinator', 'packages/native'];

/** In a workspace whose packages are linked as pnpm links them. */
async function problemsIn(files: Record<string, string>): Promise<string[]> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'rankwatch-imports-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  function write(file: string, text: string) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  write('node_modules/fastify/index.js', '');
  mkdirSync(join(root, 'node_modules/@rankwatch'));
  for (const folder of PACKAGES) {
    write(`${folder}/package.json`, '{ "exports": "./src/index.ts" }');
    write(`${folder}/src/index.ts`, '');
    symlinkSync(join(root, folder), join(root, 'node_modules/@rankwatch', basename(folder)));
  }
  for (const [file, text] of Object.entries(files)) write(file, text);
  return await importProblems(root, Object.keys(files));
}

test.each([
  ['apps/cli/src/a.ts', "import { hub } from '@rankwatch/hub';"],
  ['apps/hub/src/a.ts', "import { run } from '@rankwatch/coordinator';"],
  ['apps/agent/src/a.ts', "import { read } from '@rankwatch/native';"],
  ['apps/web/src/a.tsx', "import type { AppRouter } from '@rankwatch/hub'; export const a = <p />;"],
  ['packages/native/src/a.ts', "import koffi from 'koffi';"],
  ['packages/coordinator/src/a.ts', "import '@rankwatch/core'; import 'node:crypto';"],
  ['packages/core/src/a.test.ts', "import { readFileSync } from 'node:fs';"],
])('%s may say %s', async (file, text) => {
  expect(await problemsIn({ [file]: text })).toEqual([]);
});

test.each([
  ['apps/hub/src/a.ts', "import { agent } from '@rankwatch/agent';", 'hub-imports-only'],
  ['apps/hub/src/a.ts', "export * from '@rankwatch/agent';", 'hub-imports-only'],
  ['apps/hub/src/a.ts', "type A = import('@rankwatch/agent').Agent;", 'hub-imports-only'],
  ['apps/hub/src/a.ts', "import '@rankwatch/unlinked';", 'hub-imports-only'],
  ['apps/cli/src/a.ts', "await import('@rankwatch/native');", 'cli-imports-only'],
  ['apps/agent/src/a.ts', "import '@rankwatch/coordinator';", 'agent-imports-only'],
  ['apps/web/src/a.ts', "import { hub } from '@rankwatch/hub';", 'only-types-from-hub'],
  ['apps/cli/src/a.ts', "export * from '../../hub/src/index.ts';", 'imported-by-name'],
  ['apps/agent/src/a.test.ts', "import koffi from 'koffi';", 'only-native-imports-koffi'],
  ['packages/core/src/a.ts', "import { join } from 'node:path';", 'browser-code'],
  ['packages/coordinator/src/a.ts', "import '@rankwatch/hub';", 'coordinator-imports-only'],
  ['packages/coordinator/src/a.ts', "import 'node:fs/promises';", 'no-network-store-or-terminal'],
  ['packages/coordinator/src/a.ts', "import 'node:sqlite';", 'no-network-store-or-terminal'],
  ['packages/coordinator/src/a.ts', "import type { A } from 'fastify';", 'no-network-store-or-terminal'],
  ['packages/new/src/a.ts', "import { z } from 'zod';", 'has-a-row'],
])('%s may not say %s', async (file, text, rule) => {
  expect(await problemsIn({ [file]: text })).toEqual([expect.stringContaining(rule)]);
});

test('files are a cycle unless one imports only types', async () => {
  const withBack = (back: string) =>
    problemsIn({ 'apps/hub/src/a.ts': "import './b.ts';", 'apps/hub/src/b.ts': back });

  expect(await withBack("import './a.ts';")).toEqual([expect.stringContaining('no-file-cycles')]);
  expect(await withBack("import type { A } from './a.ts';")).toEqual([]);
});

test('folders are a cycle even through types, but not through tests', async () => {
  const withBackFrom = (file: string) =>
    problemsIn({
      'apps/hub/src/runs/run.ts': "import '../store/store.ts';",
      'apps/hub/src/runs/types.ts': '',
      'apps/hub/src/store/store.ts': '',
      [`apps/hub/src/store/${file}`]: "import type { Run } from '../runs/types.ts';",
    });

  expect(await withBackFrom('rows.ts')).toEqual([
    expect.stringMatching(/^no-folder-cycles: .*store\/rows\.ts imports apps\/hub\/src\/runs\/types\.ts/s),
  ]);
  expect(await withBackFrom('rows.test.ts')).toEqual([]);
});
