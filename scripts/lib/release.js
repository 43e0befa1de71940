/** scripts/release */
import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { writeCodeCaches } from './assemble/cli.js';
import { placeCommand } from './assemble/command.js';
import { copyCondaProgram } from './assemble/conda-program.js';
import { buildParts } from './assemble/parts.js';
import { dist, root, scratch } from './checkout.js';
import { AS_PROGRESS, run } from './commands.js';
import { make, nativePackage } from './make.js';
import { readManifest } from './manifest.js';
import { binariesIn, loadingProblems } from './release/binaries.js';
import { runScript, say, ScriptError } from './script.js';
import { setUpSystemPackages } from './setup/apt.js';
import { OLDEST_GLIBC, setUpCondaLibraries } from './setup/conda.js';
import { installNodePackages } from './setup/node-packages.js';

const HELP = `Usage: scripts/release [FOLDER]

Makes one archive with Node, py-spy, the built libraries and a modulefile, in FOLDER or else in build/, and prints its path.
Unpacked anywhere, it runs on Linux with glibc ${OLDEST_GLIBC} or newer, and needs no network and no compiler.
Its tools come from conda-forge, with micromamba. RANKWATCH_GZIP_LEVEL=1 makes a larger archive sooner.

Example: tar -xf "$(scripts/release)" -C /shared/apps`;

const COPIED = ['bin', 'deploy', 'docs', 'examples', 'LICENSE', 'package.json', 'README.md', 'share'];

await runScript(async ([folder = scratch, ...rest]) => {
  if ([folder, ...rest].includes('--help')) return console.log(HELP);
  if (rest.length > 0 || folder.startsWith('-'))
    throw new ScriptError('it takes only a folder for the archive', 2);
  setUpSystemPackages(['build']);
  await setUpCondaLibraries(['release']);
  const { RANKWATCH_RELEASE_TOOLS: tools, RANKWATCH_BUILD_PY_SPY: pySpy } = process.env;
  if (!tools || !pySpy) throw new ScriptError('a release cannot be made without those tools');
  await installNodePackages();
  await buildParts(['cli', 'web']);

  const name = `rankwatch-${readManifest(root).version}-linux-${process.arch}`;
  const staging = join(scratch, 'release');
  rmSync(staging, { recursive: true, force: true });
  assemble(tools, pySpy, join(staging, name));
  const problems = loadingProblems(staging, OLDEST_GLIBC);
  if (problems.length > 0)
    throw new ScriptError(`the archive would not run everywhere:\n${problems.join('\n')}`);
  say(
    `None of its ${binariesIn(staging).length} binaries needs more of the system than glibc ${OLDEST_GLIBC}.`,
  );

  const archive = resolve(folder, `${name}.tar.gz`);
  mkdirSync(folder, { recursive: true });
  const forEverybody = ['--owner=0', '--group=0', '--numeric-owner', '--mode=u+w,go+rX,go-w'];
  run(
    'tar',
    [
      '--create',
      `--use-compress-program=gzip -${process.env.RANKWATCH_GZIP_LEVEL ?? 6}`,
      '--file',
      archive,
      ...forEverybody,
      '--directory',
      staging,
      name,
    ],
    AS_PROGRESS,
  );
  rmSync(staging, { recursive: true });
  console.log(archive);
});

/**
 * @param {string} tools
 * @param {string} pySpy
 * @param {string} target
 */
function assemble(tools, pySpy, target) {
  for (const name of COPIED) cpSync(join(root, name), join(target, name), { recursive: true });
  cpSync(dist, join(target, 'dist'), {
    recursive: true,
    filter: (path) =>
      ![join(dist, 'native'), join(dist, 'py-spy')].includes(path) && !path.endsWith('.cache'),
  });
  copyCondaProgram(tools, 'node', join(target, 'node'));
  copyCondaProgram(pySpy, 'py-spy', join(target, 'dist/py-spy'));
  writeCodeCaches(join(target, 'node/bin/node'), join(target, 'dist'));

  const native = join(target, 'dist/native');
  const compiler = readdirSync(join(tools, 'bin')).find((name) => name.endsWith('-linux-gnu-gcc')) ?? 'gcc';
  // Of this system's headers only libfabric's are found, since the old system's come first.
  make(
    `CC=${join(tools, 'bin', compiler)} -idirafter /usr/include`,
    'CFLAGS=-O2',
    // The archive holds no part of glibc.
    'FRONT_LINK=',
    'OBJECTS=build/portable',
    `OUT=${relative(nativePackage, native)}`,
  );
  for (const file of binariesIn(native)) run(join(tools, 'bin/patchelf'), ['--remove-rpath', file]);
  placeCommand(target);
}
