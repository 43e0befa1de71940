/** The checks that run no test. Each throws a ScriptError when it finds something. */
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { packageCommand, root } from '../checkout.js';
import { outputOf, run } from '../commands.js';
import { make, nativePackage } from '../make.js';
import { say, ScriptError } from '../script.js';
import { compiler } from '../setup/system-packages.js';
import { layerProblems } from './c-layers.js';
import { sourceFiles } from './source-files.js';

/** @typedef {import('./steps.js').Step} Step */

/** @returns {Step[]} */
export function lintSteps() {
  const projects = sourceFiles(/(^|\/)tsconfig\.json$/);
  return [
    { name: 'format', run: () => run(packageCommand('oxfmt'), ['--check']) },
    { name: 'oxlint', run: () => run(packageCommand('oxlint'), ['--type-aware', '--deny-warnings']) },
    ...projects.map((project) => ({
      name: `types ${project}`,
      run: () => run(packageCommand('tsc'), ['--project', project]),
    })),
    { name: 'imports', run: checkImports },
    { name: 'layers', tools: ['make', compiler(), 'nm'], run: checkCLayers },
    { name: 'lockfile', run: checkLockfile },
    { name: 'clang-format', tools: ['clang-format'], run: checkCLayout },
    {
      name: 'clang-tidy native',
      tools: ['clang-tidy', 'make', 'mpicc.mpich'],
      run: () => make('--keep-going', 'tidy'),
    },
    { name: 'clang-tidy cases', tools: ['clang-tidy', 'mpicc.mpich', 'pkg-config'], run: tidyCases },
  ];
}

async function checkImports() {
  // Loaded late, because dependency-cruiser is among the packages that scripts/test first has to install.
  const { importProblems } = await import('./imports.js');
  const problems = await importProblems(root, sourceFiles(/^(apps|packages)\/[^/]+\/src\/.*\.tsx?$/));
  for (const problem of problems) say(problem);
  if (problems.length > 0) throw new ScriptError('imports run the wrong way');
}

function checkCLayers() {
  make('STRICT=1', 'build/symbols');
  const read = (/** @type {string} */ file) => readFileSync(join(nativePackage, file), 'utf8');
  const files = sourceFiles(/^packages\/native\/.*\.(c|h|def)$/).map((file) =>
    relative('packages/native', file),
  );
  const problems = layerProblems(new Map(files.map((file) => [file, read(file)])), read('build/symbols'));
  if (problems.length === 0) return;
  say(...problems);
  throw new ScriptError('C files use each other the wrong way');
}

/** An address there would tie every install to the registry of whoever last added a package. */
function checkLockfile() {
  const lockfile = readFileSync(join(root, 'pnpm-lock.yaml'), 'utf8');
  const line = /^.*\b(tarball|registry): .*$/m.exec(lockfile)?.[0];
  if (line !== undefined) throw new ScriptError(`pnpm-lock.yaml names a download address: ${line.trim()}`);
}

function checkCLayout() {
  run('clang-format', ['--dry-run', '--Werror', ...sourceFiles(/\.[ch]$/)]);
}

function tidyCases() {
  const files = sourceFiles(/^e2e\/.*\.c$/);
  // Debian builds these libraries for Open MPI, and PETSc's headers refuse any other.
  const onLibraries = files.filter((file) => /\/(hdf5|petsc)_\w+\.c$/.test(file));
  const plain = files.filter((file) => !onLibraries.includes(file));
  tidyWith(outputOf('mpicc.mpich', ['-show']), plain);
  tidyWith(outputOf('pkg-config', ['--cflags', 'hdf5-openmpi', 'petsc']), onLibraries);
}

/**
 * @param {string | undefined} compilerFlags
 * @param {string[]} files
 */
function tidyWith(compilerFlags, files) {
  const words = compilerFlags?.split(/\s+/) ?? [];
  const includes = words.filter((word) => word.startsWith('-I')).map((word) => `-isystem${word.slice(2)}`);
  // Without carets, clang does not count aloud the warnings that it hid in system headers.
  const flags = [...includes, `-I${join(root, 'packages/native')}`, '-fno-caret-diagnostics'];
  run('clang-tidy', ['--quiet', ...files, '--', ...flags]);
}
