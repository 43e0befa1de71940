import { describe, expect, test } from 'vitest';
import { readImports } from './import-graph.js';
import { importProblems } from './import-rules.js';

function problemsIn(files: Record<string, string>) {
  return importProblems(readImports(new Map(Object.entries(files))));
}

describe('TypeScript', () => {
  test.each([
    ['apps/cli/src/a.ts', "import { hub } from '@rankwatch/hub';"],
    ['apps/agent/src/a.ts', "import { read } from '@rankwatch/native';"],
    ['apps/web/src/a.tsx', "import type { AppRouter } from '@rankwatch/hub';"],
    ['packages/native/src/a.ts', "import koffi from 'koffi';"],
    ['packages/core/src/a.test.ts', "import { readFileSync } from 'node:fs';"],
    ['packages/core/src/a.ts', "// import fs from 'node:fs';"],
  ])('%s may say %s', (file, text) => {
    expect(problemsIn({ [file]: text })).toEqual([]);
  });

  test.each([
    ['apps/hub/src/a.ts', "import { agent } from '@rankwatch/agent';", 'hub may not depend on agent'],
    ['apps/hub/src/a.ts', "export * from '@rankwatch/agent';", 'hub may not depend on agent'],
    ['apps/hub/src/a.ts', "type A = import('@rankwatch/agent').Agent;", 'hub may not depend on agent'],
    ['apps/cli/src/a.ts', "await import('@rankwatch/native');", 'cli may not depend on native'],
    ['apps/web/src/a.ts', "import { type AppRouter } from '@rankwatch/hub';", 'only types from hub'],
    ['apps/web/src/a.ts', "export { hub } from '../../hub/src/hub.ts';", 'imported by its name'],
    ['apps/agent/src/a.test.ts', "import koffi from 'koffi';", 'only packages/native/src'],
    ['packages/core/src/a.ts', "import { join } from 'node:path';", 'core runs in the browser'],
    ['packages/new/src/a.ts', "import { z } from 'zod';", 'no row'],
  ])('%s may not say %s', (file, text, reason) => {
    expect(problemsIn({ [file]: text })).toEqual([expect.stringContaining(reason)]);
  });

  test('a cycle is reported once, without the file that leads into it', () => {
    const problems = problemsIn({
      'apps/hub/src/entry.ts': "import './a.ts';",
      'apps/hub/src/a.ts': "import './b.ts';",
      'apps/hub/src/b.ts': "import './a.ts';",
    });
    expect(problems).toEqual(['cycle: apps/hub/src/a.ts -> apps/hub/src/b.ts -> apps/hub/src/a.ts']);
  });

  test('two ways to one file are no cycle', () => {
    const problems = problemsIn({
      'apps/hub/src/a.ts': "import './b.ts'; import './c.ts';",
      'apps/hub/src/b.ts': "import './c.ts';",
    });
    expect(problems).toEqual([]);
  });
});

describe('C', () => {
  const headers = {
    'packages/native/telemetry/segment.h': '',
    'packages/native/probe/probe.h': '',
    'packages/native/transport/engine.h': '',
  };

  test.each([
    ['probe/mpi/send.c', '"telemetry/segment.h"', 0],
    ['probe/mpi/send.c', '"../probe.h"', 0],
    ['probe/mpi/send.c', '<stdio.h>', 0],
    ['test/probe_test.c', '"probe/probe.h"', 0],
    ['probe/mpi/send.c', '"../../transport/engine.h"', 1],
    ['transport/engine.c', '<probe/probe.h>', 1],
    ['telemetry/writer.c', '"probe/probe.h"', 1],
  ])('%s including %s makes %i problems', (file, header, count) => {
    expect(problemsIn({ ...headers, [`packages/native/${file}`]: `#include ${header}` })).toHaveLength(count);
  });

  test('headers that include each other are a cycle', () => {
    const problems = problemsIn({
      'packages/native/probe/a.h': '#include "b.h"',
      'packages/native/probe/b.h': '#include "probe/a.h"',
    });
    expect(problems).toEqual([expect.stringContaining('cycle')]);
  });
});
