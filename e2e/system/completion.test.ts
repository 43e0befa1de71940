/** The completion scripts in real shells, and the man page. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { builtCommand, type Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const share = join(import.meta.dirname, '../../share');
const BASH_COMPLETION = '/usr/share/bash-completion/bash_completion';

/** What is typed before Tab, and the word that this leaves at the end. */
const LINES: [typed: string, completed: string][] = [
  ['wat', 'watch'],
  ['runs exp', 'export'],
  ['runs export --mark', '--markdown'],
  ['runs export k7m2q9x4ab -o reco', 'recording.rankwatch'],
  ['watch --abort-on pr', 'proven'],
  ['watch --abort-on=pr', '--abort-on=proven'],
  ['watch --hub=http://head:7420 --qu', '--quiet'],
  ['watch --hub http://head:7420 --report reco', 'recording.rankwatch'],
  ['bench --np 4 bib', 'bibandwidth'],
  ['bench latency bib', 'bib'],
  ['open reco', 'recording.rankwatch'],
  ['runs show reco', 'reco'],
  ['backup --data-dir re', 'results/'],
  ['watch --stall-after 5s -- my-laun', 'my-launcher'],
  ['watch my-laun', 'my-launcher'],
  ['watch -- my-launcher -np 4 reco', 'recording.rankwatch'],
  ['watch -- my-launcher --abort-o', '--abort-o'],
  ['temporary-a', 'temporary-a'],
];

function prepare({ folder }: Sandbox): NodeJS.ProcessEnv {
  mkdirSync(join(folder, 'results'));
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'recording.rankwatch'), '');
  writeFileSync(join(folder, 'bin/my-launcher'), '', { mode: 0o755 });
  writeFileSync(join(folder, 'bin/rankwatch'), '#!/bin/sh\nfor word; do :; done; echo "last:[$word]"', {
    mode: 0o755,
  });
  return { HOME: folder, TERM: 'dumb', PATH: `${folder}/bin:/usr/bin:/bin`, XDG_DATA_DIRS: share };
}

const printed = (shell: string): string =>
  execFileSync(builtCommand[0]!, ['completion', shell], { encoding: 'utf8' });

test.for([
  { way: 'bash, evaluated', shell: 'bash --norc', setUp: 'eval "$(cat printed)"' },
  { way: 'bash, found by bash-completion', shell: 'bash --norc', setUp: `. ${BASH_COMPLETION}` },
  {
    way: 'zsh, evaluated',
    shell: 'zsh -f',
    setUp: 'autoload compinit; compinit -D -u; eval "$(cat printed)"',
  },
  {
    way: 'zsh, found on fpath',
    shell: 'zsh -f',
    setUp: `fpath+=${share}/zsh/site-functions; autoload compinit; compinit -D -u`,
  },
])('Tab completes in $way', async ({ shell, setUp }, { sandbox, skip }) => {
  const [name = ''] = shell.split(' ');
  requireTools(skip, name, 'script', BASH_COMPLETION);
  writeFileSync(join(sandbox.folder, 'printed'), printed(name));
  const terminal = sandbox.start(['script', '-qec', `${shell} -i`, '/dev/null'], prepare(sandbox));
  terminal.child.stdin!.write(
    [setUp, ...LINES.map(([typed]) => `rankwatch ${typed}\t`), 'exit\n'].join('\n'),
  );
  await terminal.exited;

  const lastWords = [...terminal.stdout.matchAll(/last:\[(.*?)\/?\]/g)].map(([, word]) => word);
  expect(lastWords, terminal.stdout).toEqual(LINES.map(([, completed]) => completed.replace(/\/$/, '')));
});

test('fish finds the script, and completes the same', async ({ sandbox, skip }) => {
  requireTools(skip, 'fish');
  const script = 'for line in $argv; echo (complete -C "rankwatch $line" | string split -f1 \\t); end';
  const fish = sandbox.start(['fish', '-c', script, ...LINES.map(([typed]) => typed)], prepare(sandbox));
  await fish.exited;

  expect(fish.stderr).toBe('');
  expect(fish.stdout.split('\n').slice(0, -1)).toEqual(
    LINES.map(([typed, completed]) => (typed.endsWith(completed) ? '' : completed)),
  );
});

test('the man page is clean, and has the commands, their options and the variables', ({ skip }) => {
  requireTools(skip, 'mandoc');
  const input = execFileSync(builtCommand[0]!, ['man']);
  const mandoc = (...words: string[]) => execFileSync('mandoc', words, { input, encoding: 'utf8' });

  expect(mandoc('-T', 'lint', '-W', 'style')).toBe('');
  const page = mandoc('-T', 'ascii').replace(/.[\b]/g, '');
  for (const words of [
    'rankwatch runs list [options]',
    '--abort-on <finding>',
    "--hosts 'n[1-4]'",
    'RANKWATCH_TOKEN',
  ])
    expect(page).toContain(words);
});
