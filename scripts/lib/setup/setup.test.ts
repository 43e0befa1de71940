/** Runs the real entry points on a pretend machine: a PATH that holds only the stand-ins that a test names. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { root } from '../checkout.js';

const WORKS = 'exit 0';
const TOOLCHAIN = { cc: WORKS, make: WORKS, addr2line: WORKS, 'eu-stack': WORKS };
const WITHOUT_MAKE = { cc: WORKS, addr2line: WORKS, 'eu-stack': WORKS };
const APT_INSTALLS_MAKE = 'echo "apt-get $*" >&2; [ "$1" != install ] || /bin/cp "$PATH/cc" "$PATH/make"';
const SUDO_WANTS_PASSWORD = '[ "$1" = -n ] || echo "password:" >&2; exit 1';
const SUDO_ALLOWS = '[ "$1" = -n ] && shift && exec "$@"';

/** Stands in for the bundlers, which have tests of their own. */
const PRETEND_PARTS = `export const PART_NAMES = ['native', 'cli', 'web'];
export const buildParts = (names) => console.error('built ' + names.join(' '));`;

function machine(tools: Record<string, string>, { uid = 1000, env = {} } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'rankwatch set-up '));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const name of ['scripts', 'bin', 'package.json', 'pnpm-lock.yaml']) {
    cpSync(join(root, name), join(home, name), { recursive: true });
  }
  for (const name of ['path', 'dist', 'node_modules', 'packages/native'])
    mkdirSync(join(home, name), { recursive: true });
  writeFileSync(join(home, 'scripts/lib/assemble/parts.js'), PRETEND_PARTS);
  writeFileSync(join(home, 'dist/main.js'), "console.error('rankwatch', ...process.argv.slice(2));");
  writeFileSync(join(home, 'user.cjs'), `process.getuid = () => ${uid};`);

  const basics = {
    node: `exec "${process.execPath}" --require "$HOME/user.cjs" "$@"`,
    dirname: 'echo "${1%/*}"',
    npm: 'echo "npm $*"',
  };
  for (const [name, body] of Object.entries({ ...basics, ...tools })) {
    writeFileSync(join(home, 'path', name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  function run(script: string, ...args: string[]) {
    const environment = { ...env, HOME: home, PATH: join(home, 'path') };
    const { status, stderr } = spawnSync(join(home, script), args, { env: environment, encoding: 'utf8' });
    return { status, said: stderr };
  }
  return { home, run };
}

describe('scripts/start', () => {
  test('with everything present, builds and hands its arguments to `up`', () => {
    const { status, said } = machine(TOOLCHAIN).run('scripts/start', '--port', '0');
    expect(said).not.toContain('missing');
    expect(said).toMatch(/npm exec .* pnpm@.*built native cli web\nrankwatch up --port 0/s);
    expect(status).toBe(0);
  });

  test('the second time, needs no registry', () => {
    const { run } = machine(TOOLCHAIN);
    run('scripts/start');
    expect(run('scripts/start').said).toBe('built native cli web\nrankwatch up\n');
  });

  test.each([
    ['root', 0, {}],
    ['a user with sudo', 1000, { sudo: SUDO_ALLOWS }],
  ])('as %s, says what and why before it installs', (_who, uid, sudo) => {
    const { said } = machine({ ...WITHOUT_MAKE, ...sudo, 'apt-get': APT_INSTALLS_MAKE }, { uid }).run(
      'scripts/start',
    );
    expect(said).toMatch(/make +runs the build of the probe\n.*apt-get install [^\n]* make\n.*built native/s);
    expect(said).not.toContain('administrator');
  });

  test.each([
    ['no sudo', 1000, { 'apt-get': APT_INSTALLS_MAKE }],
    ['a sudo that wants a password', 1000, { 'apt-get': APT_INSTALLS_MAKE, sudo: SUDO_WANTS_PASSWORD }],
    ['an apt-get that fails', 0, { 'apt-get': 'exit 100' }],
  ])('with %s, prints the command and goes on without the probe', (_case, uid, tools) => {
    const { status, said } = machine({ ...WITHOUT_MAKE, ...tools }, { uid }).run('scripts/start');
    expect(said).toContain('sudo apt-get install --no-install-recommends make\n');
    expect(said).toContain('built cli web\nrankwatch up');
    expect(said).not.toContain('password:');
    expect(status).toBe(0);
  });

  test('with no apt-get and no addr2line, says so and still builds the probe', () => {
    const { said } = machine({ cc: WORKS, make: WORKS }).run('scripts/start');
    expect(said).toMatch(/binutils.*no apt-get here.*built native cli web/s);
  });

  test.each(['v8.17.0', 'v18.20.4', 'v20.9.0', 'v20.18.3'])('refuses Node %s', (version) => {
    const { status, said } = machine({ node: `echo ${version}` }).run('scripts/start');
    expect(said).toContain(`needs Node 20.19 or newer, but found ${version}`);
    expect(status).toBe(1);
  });

  test.each(['v20.19.0', 'v22.1.0', 'v100.0.0'])('accepts Node %s', (version) => {
    expect(machine({ node: `echo ${version}` }).run('scripts/start').status).toBe(0);
  });
});

describe('scripts/build', () => {
  test('fails when asked for the probe by name with no compiler', () => {
    expect(machine({}).run('scripts/build', 'native').status).toBe(1);
  });

  test('names an unknown part', () => {
    expect(machine({}).run('scripts/build', 'nativ')).toEqual({
      status: 2,
      said: expect.stringContaining('"nativ"'),
    });
  });
});

describe('scripts/test', () => {
  const tools = { ...TOOLCHAIN, git: WORKS };

  test('skips aloud what lacks a tool', () => {
    const { status, said } = machine(tools).run('scripts/test', 'lint', 'clang-format');
    expect(said).toMatch(/skipped +clang-format +no clang-format on PATH/);
    expect(status).toBe(0);
  });

  test('fails instead in CI', () => {
    const { status, said } = machine(tools, { env: { CI: 'true' } }).run(
      'scripts/test',
      'lint',
      'clang-format',
    );
    expect(said).toContain('CI runs every test, but lacks clang-format');
    expect(status).toBe(1);
  });

  test('goes on after a failure, and then fails', () => {
    const { status, said } = machine({
      ...tools,
      'clang-format': 'exit 1',
      'clang-tidy': WORKS,
      'mpicc.mpich': WORKS,
    }).run('scripts/test', 'lint', 'clang');
    expect(said).toMatch(/FAILED +clang-format.*\npassed +clang-tidy native/);
    expect(status).toBe(1);
  });

  test('without micromamba, says what is left out', () => {
    expect(machine(tools).run('scripts/test', 'system').said).toMatch(
      /mpich=5 .* is left out: micromamba is not on PATH/,
    );
  });

  test('creates each conda environment once', () => {
    const { home, run } = machine({ ...tools, micromamba: 'echo "micromamba $*"; /bin/mkdir "$5"' });
    expect(run('scripts/test', 'system').said).toContain('--channel conda-forge openmpi=5');
    expect(existsSync(join(home, '.cache/rankwatch/mpich5'))).toBe(true);
    expect(run('scripts/test', 'system').said).not.toContain('micromamba');
  });

  /** `body` finds the stage in $3. */
  function withVitest(body: string, env = {}) {
    const pretend = machine(tools, { env });
    mkdirSync(join(pretend.home, 'node_modules/.bin'));
    writeFileSync(join(pretend.home, 'node_modules/.bin/vitest'), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return pretend;
  }

  test("records each step's and test's time, and repeats the slowest and the failed", () => {
    const results = [
      { name: 'quick', seconds: 0.25, error: 'expected 1' },
      { name: 'slow', seconds: 12 },
    ].map((result) => `echo '${JSON.stringify(result)}' >> "$RANKWATCH_TEST_RESULTS"`);
    const { home, run } = withVitest([...results, 'exit 1'].join('\n'));
    const { status, said } = run('scripts/test', 'unit');

    expect(said).toMatch(
      /slowest tests:\n +12\.0 s +slow\n +0\.3 s +quick\n.*FAILED +unit .*\n +quick: expected 1\n/s,
    );
    expect(readFileSync(join(home, 'build/test-times.tsv'), 'utf8')).toMatch(
      /\tpassed\tstrict build\t\n[\d.]+\tFAILED\tunit\t\n0\.250\tFAILED\tunit\tquick\n12\.000\tpassed\tunit\tslow\n$/,
    );
    expect(status).toBe(1);
  });

  test('runs a computing stage beside the others, prints its output whole, and fails with it', () => {
    // Neither can end unless the other runs at the same time.
    const { run } = withVitest(`echo "$3 begins" >&2; : > "$3.begun"
      for _ in ${'. '.repeat(150)}; do [ -e system.begun ] && [ -e install.begun ] && break; /bin/sleep 0.1; done
      [ -e system.begun ] && [ -e install.begun ] && echo "$3 ends" >&2; [ "$3" = system ]`);
    const { status, said } = run('scripts/test', 'system', 'install');

    expect(said).toMatch(
      /== system\nsystem begins\nsystem ends\n.*== install\ninstall begins\ninstall ends\n/s,
    );
    expect(said).toMatch(/passed +system .*\nFAILED +install /);
    expect(status).toBe(1);
  });

  test('runs the stages in turn when asked to', () => {
    const { run } = withVitest('echo "$3" >&2', { RANKWATCH_TESTS_AT_ONCE: '1' });
    expect(run('scripts/test', 'unit', 'install').said).toContain('== unit\nunit\n\n== install\ninstall\n');
  });

  test('after a failed build, runs only the stages that do not need it', () => {
    const { home, run } = withVitest(WORKS);
    writeFileSync(join(home, 'scripts/build'), '#!/bin/sh\nexit 1\n');
    const { status, said } = run('scripts/test', 'unit', 'install');

    expect(said).toMatch(
      /FAILED +strict build .*\npassed +install .*\nskipped +unit +needs the strict build/,
    );
    expect(status).toBe(1);
  });

  test('names an unknown stage', () => {
    expect(machine({}).run('scripts/test', 'unti')).toEqual({
      status: 2,
      said: expect.stringContaining('"unti"'),
    });
  });
});

describe("npm's prepare script, with no compiler,", () => {
  test.for([
    { env: {}, advises: true },
    { env: { RANKWATCH_NO_PROBE: '1' }, advises: false },
  ])('builds the hub and the dashboard, given $env', ({ env, advises }) => {
    const { home, run } = machine({}, { env });
    const { status, said } = run('path/node', join(home, 'scripts/lib/prepare.js'));
    expect(said).toContain('built cli web');
    expect(said.includes('install a C compiler')).toBe(advises);
    expect(status).toBe(0);
  });
});

describe('bin/rankwatch.js', () => {
  test('in an unbuilt checkout, points at scripts/build', () => {
    const { home, run } = machine({});
    rmSync(join(home, 'dist'), { recursive: true });
    expect(run('bin/rankwatch.js')).toEqual({ status: 1, said: expect.stringContaining('scripts/build') });
  });

  test('installed without its build, points at --ignore-scripts', () => {
    const { home, run } = machine({});
    for (const name of ['dist', 'scripts']) rmSync(join(home, name), { recursive: true });
    expect(run('bin/rankwatch.js')).toEqual({ status: 1, said: expect.stringContaining('--ignore-scripts') });
  });

  test('on an old Node, names both versions', () => {
    const { home, run } = machine({});
    writeFileSync(
      join(home, 'user.cjs'),
      "Object.defineProperty(process.versions, 'node', { value: '20.18.3' });",
    );
    expect(run('bin/rankwatch.js')).toEqual({
      status: 1,
      said: expect.stringMatching(/20\.19 or newer.*20\.18\.3/),
    });
  });
});
