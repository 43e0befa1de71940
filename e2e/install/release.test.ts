import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadingProblems } from '../../scripts/lib/release/binaries.js';
import { openMpi } from '../support/mpi.ts';
import { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import {
  expectCompletions,
  expectDashboardServed,
  expectDeadlockFound,
  expectLicences,
  expectManPageFound,
  expectStartedByFront,
  expectWholeProbe,
  temporaryFolder,
} from './expectations.ts';

const tools = process.env['RANKWATCH_RELEASE_TOOLS'] ?? '/$RANKWATCH_RELEASE_TOOLS';

function sandboxOf(command: string[]): Sandbox {
  const sandbox = new Sandbox(command);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

test('the archive runs from a read-only folder, by its modulefile, offline, and on glibc 2.28', async ({
  skip,
}) => {
  requireTools(
    skip,
    join(tools, 'bin/node'),
    '/etc/profile.d/modules.sh',
    'unshare',
    'ip',
    'manpath',
    ...openMpi.tools,
  );
  const [out, shared, modules] = [await temporaryFolder(), await temporaryFolder(), await temporaryFolder()];
  const archive = execFileSync(join(import.meta.dirname, '../../scripts/release'), [out], {
    encoding: 'utf8',
    env: { ...process.env, RANKWATCH_GZIP_LEVEL: '1' },
  }).trim();
  execFileSync('tar', ['-xf', archive, '-C', shared]);
  const home = join(shared, readdirSync(shared)[0]!);
  expectLicences(home);
  expect(readdirSync(join(home, 'docs'))).toEqual(readdirSync(join(import.meta.dirname, '../../docs')));
  expect(readdirSync(join(home, 'node/licenses'))).toEqual(
    expect.arrayContaining(['nodejs', 'openssl', 'icu']),
  );
  expect(readdirSync(join(home, 'dist/py-spy/licenses'))).toContain('py-spy');
  expectWholeProbe(home);
  const command = join(home, 'bin/rankwatch');
  expectCompletions(home, command);
  expectManPageFound(command);
  await expectDashboardServed(sandboxOf([command]));
  await expectStartedByFront(sandboxOf([command]), command);

  symlinkSync(join(home, 'deploy/modulefile'), join(modules, 'rankwatch'));
  for (const name of ['node', 'cc', 'gcc', 'make'])
    writeFileSync(join(out, name), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  const onBareNode = `mount --bind -o ro ${shared} ${shared} && ip link set lo up && PATH=${out}:$PATH &&
    . /etc/profile.d/modules.sh && module use ${modules} && module load rankwatch && exec rankwatch "$@"`;
  await expectDeadlockFound(
    sandboxOf(['unshare', '--map-root-user', '--mount', '--net', 'bash', '--norc', '-c', onBareNode, 'bash']),
  );

  // The old system's own loader and libraries, which the tools have for linking against.
  const old = join(
    tools,
    readdirSync(tools).find((name) => name.endsWith('-linux-gnu'))!,
    'sysroot/lib64',
  );
  const onOldSystem = (...words: string[]) =>
    execFileSync(join(old, 'ld-2.28.so'), ['--library-path', `${old}:${home}/node/lib`, ...words], {
      encoding: 'utf8',
      env: { LD_BIND_NOW: '1' },
    });
  const load = `const koffi = require('${home}/dist/node_modules/koffi');
    for (const name of ['probe', 'probe-stage2', 'reader', 'host']) koffi.load('${home}/dist/native/librankwatch-' + name + '.so');
    new (require('${home}/dist/node_modules/libsql'))(':memory:');
    koffi.load('libc.so.6').func('const char *gnu_get_libc_version()')()`;
  expect(onOldSystem(join(home, 'node/bin/node'), '--print', load)).toBe('2.28\n');
  expect(onOldSystem(join(home, 'dist/py-spy/bin/py-spy'), '--version')).toMatch(/^py-spy /);
});

test('the check names what an old or another system would lack', async () => {
  const folder = await temporaryFolder();
  const input = '#include <unistd.h>\nint main(void) { return gettid(); }';
  execFileSync(
    'gcc',
    [
      '-D_GNU_SOURCE',
      '-x',
      'c',
      '-',
      '-Wl,-rpath,/opt/lib,--no-as-needed',
      '-lgcc_s',
      '-o',
      join(folder, 'new'),
    ],
    { input },
  );

  expect(loadingProblems(folder, '2.28')).toEqual(
    expect.arrayContaining([
      'new needs glibc 2.30',
      'new needs libgcc_s.so.1',
      'new looks for libraries in /opt/lib',
    ]),
  );
});
