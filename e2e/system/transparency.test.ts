/** A job starts and ends under `watch` as it does alone. In each script, "$@" is `rankwatch watch --` or nothing. */
import { chmodSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { frontCommand, nodeCommand, runScript, watchWith, type Outcome } from '../support/front.ts';
import { example } from '../support/manual.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

async function expectSame(sandbox: Sandbox, script: string, watch = watchWith()): Promise<Outcome> {
  const alone = await runScript(sandbox, script, []);
  const watched = await runScript(sandbox, script, watch);
  expect({ ...watched, said: [] }).toEqual(alone);
  return watched;
}

const wasWatched = expect.arrayContaining([expect.stringMatching(/^rankwatch: run \w+: /)]);

/** The probe's variables are the only new ones, and bash sets _ to the command that it runs. */
const SAY_BYTES = `cat /proc/self/cmdline /proc/self/environ -- $'in\\351.dat' '' | tr '\\0' '\\n' |
  grep -avE '^(LD_PRELOAD|ASAN_OPTIONS|RANKWATCH_(DIR|RUN)|_)=' | cat -v`;
const ODD_VARIABLES = `echo data > $'in\\351.dat'; export PLACE=$'caf\\351'; module() { :; }; export -f module`;

describe.concurrent('the job inherits', () => {
  test('ignored and blocked signals, limits and umask', async ({ sandbox }) => {
    const { stdout, said } = await expectSame(
      sandbox,
      `ulimit -Sn 1024 -Sc 77 -Sv 1000000 -St 5000; umask 027
      env --ignore-signal=HUP,PIPE,CHLD,RTMIN --block-signal=USR1,TERM \\
        "$@" grep -hE '^(Sig(Blk|Ign)|Umask|Max)' /proc/self/status /proc/self/limits`,
    );

    expect(stdout).toMatch(/^SigBlk:\t0+4200\nSigIgn:\t0+2\w{3}11001$/m);
    expect(stdout).toMatch(/^Max open files +1024 /m);
    expect(said).toEqual(wasWatched);
  });

  test('its descriptors and no other, with stdin closed and one pipe not blocking', async ({ sandbox }) => {
    const { stdout } = await expectSame(
      sandbox,
      `perl -MFcntl -e 'fcntl(STDERR, F_SETFL, O_NONBLOCK)'
      "$@" sh -c 'cat <&3; ls /proc/$$/fd; grep -h flags /proc/$$/fdinfo/[123]' <&- 3<<<hello 40>file
      grep -h flags /proc/$$/fdinfo/[12]`,
    );

    expect(stdout.split('\n')).toEqual(expect.arrayContaining(['hello', '3', '40']));
    expect(stdout.split('\n')).not.toContain('0');
  });

  test('the bytes of its arguments and variables, and NODE_OPTIONS is for it alone', async ({ sandbox }) => {
    const { stdout, said } = await expectSame(
      sandbox,
      `${ODD_VARIABLES}; env not.a.name=1 NODE_OPTIONS='--require ./missing.js' "$@" ${SAY_BYTES}`,
    );

    for (const text of [
      'inM-i.dat',
      'PLACE=cafM-i',
      'BASH_FUNC_module%%=',
      'not.a.name=1',
      'missing.js',
      'data',
    ])
      expect(stdout).toContain(text);
    expect(said).toEqual(wasWatched);
  });

  test('100,000 arguments', async ({ sandbox }) => {
    const { said } = await expectSame(sandbox, `"$@" sh -c 'echo $#' $(seq 100000)`);

    expect(said).toEqual(wasWatched);
  });

  test('the bytes of its own LD_PRELOAD, in front of the probe', async ({ sandbox }) => {
    const script = `ln -s "$(grep -om1 '/.*/libc[.-].*' /proc/self/maps)" $'\\351.so'
      LD_PRELOAD=$'./\\351.so' "$@" printenv LD_PRELOAD | cat -v`;

    expect((await runScript(sandbox, script, watchWith())).stdout).toMatch(/^\.\/M-i\.so:\/.*rankwatch/);
  });

  test('descriptors and bytes under `node bin/rankwatch.js` too, and none of Node', async ({ sandbox }) => {
    const watch = [...nodeCommand, 'watch', '--'];
    await expectSame(sandbox, `${ODD_VARIABLES}; "$@" ${SAY_BYTES}`, watch);
    const { stdout } = await expectSame(
      sandbox,
      `"$@" sh -c 'cat <&3; ls /proc/$$/fd; grep -hE "^(flags|Sig(Blk|Ign))" /proc/$$/fdinfo/[12] /proc/self/status' \\
        3<<<hello 5> >(cat) 40>file`,
      watch,
    );

    expect(stdout.split('\n')).toEqual(expect.arrayContaining(['hello', '3', '5', '40']));
  });

  test('a working folder whose name is not UTF-8, where the report goes too', async ({ sandbox }) => {
    const script = `mkdir -p $'caf\\351'; cd $'caf\\351'; touch out.json; "$@" pwd | cat -v; mv out.json ..; rmdir "$PWD"`;
    await expectSame(sandbox, script, watchWith('--report', 'out.json'));

    expect(sandbox.report(join(sandbox.folder, 'out.json'))).toMatchObject({ outcome: 'finished' });
  });

  test("its caller's process group and session", async ({ sandbox }) => {
    const script = `cut -d' ' -f5,6 /proc/self/stat; "$@" cut -d' ' -f5,6 /proc/self/stat`;

    expect((await runScript(sandbox, script, watchWith())).stdout).toMatch(/^(\d+ \d+\n)\1$/);
  });
});

describe.concurrent('others see', () => {
  test.for(['RTMIN', 'SEGV'])('in its status that SIG%s ended the job', async (signal, { sandbox }) => {
    const { stdout } = await expectSame(
      sandbox,
      `{ "$@" bash -c 'ulimit -c 0; kill -${signal} $$'; } 2>/dev/null; echo $?`,
      watchWith('--report', sandbox.reportFile),
    );

    expect(Number(stdout)).toBeGreaterThan(128);
    expect(sandbox.report()).toMatchObject({ outcome: 'failed', exitCode: Number(stdout) });
  });

  test('the job close its stdout while it runs on', async ({ sandbox }) => {
    const script = `rm -f go; mkfifo go; "$@" sh -c 'exec >&-; cat go >&2' | { cat; echo closed > go; }`;

    expect((await expectSame(sandbox, script)).stderr).toBe('closed\n');
  });

  test('captured output in its order, and all of it once watch has ended', async ({ sandbox }) => {
    const { stdout } = await expectSame(
      sandbox,
      `"$@" sh -c 'for i in $(seq 200); do echo $i; echo $i >&2; done; seq 200000' >out 2>&1
      sed -z 's/rankwatch: [^\\n]*\\n//g' out | cksum`,
      watchWith('--capture-output'),
    );

    expect(stdout).toMatch(/^\d+ \d{7}\n$/);
  });

  test('the captured output of what the job leaves running, and a closed reader ends a writer', async ({
    sandbox,
  }) => {
    const { stdout } = await expectSame(
      sandbox,
      `rm -f go; mkfifo go; "$@" sh -c 'cat go &'; echo late > go
      "$@" yes | head -n 1 >&2; echo "\${PIPESTATUS[0]}" >&2`,
      watchWith('--capture-output'),
    );

    expect(stdout).toBe('late\n');
  });

  test('no process that watch has left for them to reap', async ({ sandbox, skip }) => {
    requireTools(skip, 'unshare');
    const asFirstProcess = `unshare --map-root-user --pid --fork --mount-proc perl -e 'system @ARGV; print wait'`;
    const { stdout } = await expectSame(
      sandbox,
      `${asFirstProcess} "$@" true`,
      watchWith('--capture-output'),
    );

    expect(stdout).toBe('-1');
  });

  test('results that are sent to a descriptor', async ({ sandbox }) => {
    const script = `"$@" true 3> >(gunzip > saved) 2> >(grep -c '"outcome": "finished"')`;
    const watch = watchWith('--report', '/dev/stderr', '--save', '/dev/fd/3');
    const { stdout } = await runScript(sandbox, script, watch);

    expect(stdout).toBe('1\n');
    expect(readFileSync(join(sandbox.folder, 'saved'), 'utf8')).toContain('"finished"');
  });
});

describe.concurrent('the job runs, and one line says that it is unwatched,', () => {
  const JOB = `"$@" /bin/sh -c 'echo "$0"; exit 7' --ran`;
  const unwatched = { status: 7, stdout: '--ran\n', said: [expect.stringContaining(' unwatched: ')] };

  test.for([
    { setting: 'ulimit -v 1000000', cause: 'too little memory' },
    { setting: 'ulimit -d 10000', cause: 'too little memory' },
    { setting: 'ulimit -n 24', cause: 'too many open files' },
    { setting: 'ulimit -n 4', cause: 'too few descriptors' },
    { setting: 'PATH=/nowhere', cause: 'needs Node' },
  ])('after $setting', async ({ setting, cause }, { sandbox }) => {
    const watched = await expectSame(sandbox, `${setting}; ${JOB}`);

    expect(watched).toMatchObject(unwatched);
    expect(watched.said[0]).toContain(cause);
    if (setting.startsWith('ulimit -v')) example('no-memory').expectText(...watched.said);
  });

  test('where Node is broken', async ({ sandbox }) => {
    const script = `echo 'echo no such libc >&2; exit 2' > node; chmod +x node; PATH=$PWD; ${JOB}`;
    const watched = await expectSame(sandbox, script);

    expect(watched).toMatchObject(unwatched);
    expect(watched.said[0]).toContain('no such libc');
  });

  test('under a stray copy of the front, which runs no script from a folder above it', async ({
    sandbox,
  }) => {
    const script = `mkdir -p bin stray; echo 'console.log("other")' > bin/rankwatch.js; ${JOB}`;
    cpSync(frontCommand, join(sandbox.folder, 'stray/rankwatch'));
    const watched = await expectSame(sandbox, script, ['stray/rankwatch', 'watch', '--']);

    expect(watched).toMatchObject(unwatched);
    expect(watched.said[0]).toContain('link to the command');
  });

  test('after ulimit -u 12, which leaves it every process', async ({ sandbox, skip }) => {
    requireTools(skip, 'unshare', 'setpriv');
    // The limit does not hold for root. In a new user namespace, it counts only this test's processes.
    const asUser = process.getuid?.() === 0 ? 'setpriv --reuid=65534 --regid=65534 --clear-groups' : '';
    cpSync(dirname(frontCommand), join(sandbox.folder, 'bin'), { recursive: true });
    chmodSync(sandbox.folder, 0o755);
    const watched = await expectSame(
      sandbox,
      `${asUser} unshare --user prlimit --nproc=12 "$@" perl -e '
        pipe(my $out, my $in); $count++ while $pid = fork; defined $pid and close $in, <$out>, exit; print $count'`,
      ['bin/rankwatch', 'watch', '--'],
    );

    expect(watched).toMatchObject({ stdout: '11', said: [expect.stringContaining('ulimit -u')] });
  });

  test('without Node, after every option that --help lists', async ({ sandbox }) => {
    const help = await runScript(sandbox, '"$@"', [frontCommand, 'watch', '--help']);
    const options = [...help.stdout.matchAll(/^ {2}(?!-h)(?:(-\w), )?(--[\w-]+)( <)?/gm)].flatMap(
      ([, short, name, takesValue]) =>
        takesValue ? [name!, 'value', `${name}=value`] : [name!, short ?? name!],
    );

    expect(options).toEqual(expect.arrayContaining(['--no-stacks', '-q', '--hub=value']));
    expect(
      await runScript(sandbox, `PATH=/nowhere; ${JOB}`, [frontCommand, 'watch', ...options]),
    ).toMatchObject(unwatched);
  });
});

test.concurrent.for([
  { words: ['--bogus', '--', '/bin/touch', 'ran'], status: 2 },
  { words: ['--report', 'file'], status: 2 },
  { words: ['--', 'no-such-launcher'], status: 127 },
  { words: ['--', '/etc/passwd'], status: 126 },
])('without Node, $words still exits with $status', async ({ words, status }, { sandbox }) => {
  const outcome = await runScript(sandbox, 'PATH=/nowhere; "$@"', [frontCommand, 'watch', ...words]);

  expect(outcome.status).toBe(status);
  expect(existsSync(join(sandbox.folder, 'ran'))).toBe(false);
});

test.concurrent('the job runs after ulimit -n 32, where Node may fail at any step', async ({ sandbox }) => {
  const watched = await expectSame(sandbox, `ulimit -n 32; "$@" sh -c 'ulimit -n; exit 7'`);

  expect(watched).toMatchObject({ status: 7, stdout: '32\n' });
});

test.concurrent('a job with a huge stack and limited memory is watched', async ({ sandbox }) => {
  const { said } = await expectSame(sandbox, `ulimit -s 4000000 -v 8000000; "$@" sh -c 'ulimit -s'`);

  expect(said).toEqual(wasWatched);
});

test.concurrent('with no token for --hub, the job is watched and a warning says so', async ({ sandbox }) => {
  const watch = watchWith('--hub', 'http://127.0.0.1:1', '--report', sandbox.reportFile);
  const { said } = await expectSame(sandbox, `"$@" sh -c 'echo ran; exit 7'`, watch);

  expect(said[0]).toMatch(/warning: .* set RANKWATCH_TOKEN/);
  expect(sandbox.report()).toMatchObject({ exitCode: 7 });
});

test.concurrent('a debugger that SIGUSR1 opens while Node starts tells nobody its URL', async ({
  sandbox,
}) => {
  const holdStart = `process.kill(process.pid, 'SIGUSR1');
    while (!require('node:inspector').url());
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`;
  writeFileSync(join(sandbox.folder, 'hold-start.cjs'), holdStart);
  const command = sandbox.rankwatch(['--version'], {
    NODE_OPTIONS: '--inspect-port=0 --require ./hold-start.cjs',
  });
  const [address] = await command.prints(/(?<=ws:\/\/)127\.0\.0\.1:\d+(?=\/)/);

  expect((await fetch(`http://${address}/json/list`)).status).toBe(404);
});

test.concurrent('with no native parts, the job still runs and has a report', async ({ sandbox }) => {
  const root = dirname(dirname(frontCommand));
  const filter = (file: string) => !/\/dist\/(native|web)$/.test(file);
  for (const part of ['bin/rankwatch.js', 'dist', 'package.json'])
    cpSync(join(root, part), join(sandbox.folder, part), { recursive: true, filter });
  const watch = [process.execPath, 'bin/rankwatch.js', 'watch', '--report', sandbox.reportFile, '--'];
  const { said } = await expectSame(sandbox, `echo typed | "$@" sh -c 'cat; exit 7'`, watch);

  expect(said.join('')).toContain('The job runs without the probe');
  expect(sandbox.report()).toMatchObject({ exitCode: 7 });
});
