/** What any installation must do. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { runScript } from '../support/front.ts';
import { compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';

export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'rankwatch-install-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

export async function expectDeadlockFound(sandbox: Sandbox) {
  const job = launch(openMpi, 4, compileCase(openMpi, 'send_send_eager.c', sandbox.folder));
  // `any`, so that a missed proof fails the test instead of leaving the ranks to spin.
  const { status, report, stderr } = await sandbox.watch(
    job,
    ['--abort-on', 'any', '--stall-after', '30s'],
    endsAtOnce,
  );
  expect(status, stderr).toBe(124);
  expect(report).toMatchObject({
    outcome: 'aborted',
    watchedRanks: 4,
    findings: [{ kind: 'deadlock', certainty: 'proven', culprits: [1, 2] }],
  });
}

/** Node would have lost both the ignored signal and the soft limit. */
export async function expectStartedByFront(sandbox: Sandbox, command: string) {
  const script = `trap '' USR2; ulimit -Sn 999; "$@" sh -c 'kill -USR2 $$; ulimit -Sn'`;
  const { stdout, said } = await runScript(sandbox, script, [command, 'watch', '--']);
  expect(stdout).toBe('999\n');
  expect(said.at(-1)).toMatch(/^rankwatch: run \w+: /);
}

/** Which of the folders the loader takes for `$PLATFORM` depends on the processor, so no one job shows that all are there. */
export function expectWholeProbe(packageFolder: string) {
  const platforms =
    process.arch === 'x64' ? ['x86_64', 'haswell', 'xeon_phi', 'i686', 'i586', 'i486', 'i386'] : [];
  expect(readdirSync(join(packageFolder, 'dist/native'), { recursive: true })).toEqual(
    expect.arrayContaining([
      'librankwatch-probe-stage2.so',
      ...['', ...platforms].map((platform) => join(platform, 'librankwatch-probe.so')),
    ]),
  );
}

export async function expectDashboardServed(sandbox: Sandbox) {
  const hub = await sandbox.up();
  const page = await (await fetch(hub.url)).text();
  const assets = [...page.matchAll(/(?:src|href)="(.+?)"/g)].map(([, path]) => new URL(path!, hub.url));
  expect(assets.map(String)).toContainEqual(expect.stringMatching(/\.js$/));
  for (const asset of assets) {
    const response = await fetch(asset);
    await response.arrayBuffer();
    expect(response.status, asset.href).toBe(200);
  }
  expect(await hub.command.kill('SIGTERM')).toBe(0);
}

/** Shells look for them below a `share` folder, and the command prints the same. */
export function expectCompletions(packageFolder: string, command: string) {
  const files = {
    bash: 'bash-completion/completions/rankwatch',
    zsh: 'zsh/site-functions/_rankwatch',
    fish: 'fish/vendor_completions.d/rankwatch.fish',
  };
  for (const [shell, file] of Object.entries(files)) {
    const script = readFileSync(join(packageFolder, 'share', file), 'utf8');
    expect(script).toContain('abort-on');
    expect(execFileSync(command, ['completion', shell], { encoding: 'utf8' })).toBe(script);
  }
}

/** man looks beside each folder of the PATH. */
export function expectManPageFound(command: string) {
  const env = { PATH: `${dirname(command)}:/usr/bin:/bin` };
  expect(execFileSync('man', ['--where', 'rankwatch'], { env, encoding: 'utf8' })).toContain(
    join(command, '../..'),
  );
}

export function expectLicences(packageFolder: string) {
  const licences = readFileSync(join(packageFolder, 'dist/THIRD_PARTY_LICENSES.md'), 'utf8');
  // One that is bundled into the command, one into the dashboard, and one that is copied.
  for (const name of ['fastify', 'react-dom', 'koffi']) expect(licences).toContain(`\n## ${name} `);
}
