/** Checks that a folder's programs and libraries will load on an old system, wherever the folder is put. */
import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { outputOf } from '../commands.js';

/** All that may be taken from the system: the parts of glibc. */
const GLIBC_PART = /^(ld-linux[\w-]*|lib(c|m|dl|rt|pthread|util|resolv))\.so\.\d$/;

/** @param {string} file */
function isElf(file) {
  const [fd, start] = [openSync(file, 'r'), Buffer.alloc(4)];
  readSync(fd, start);
  closeSync(fd);
  return start.toString('latin1') === '\x7fELF';
}

/** @param {string} folder */
export function binariesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(isElf);
}

/**
 * @param {string} file
 * @returns {{ libraries: string[], versions: string[], searchPaths: string[] }} what it asks of the loader
 */
export function needsOf(file) {
  const text = outputOf('readelf', ['--wide', '--dynamic', '--version-info', file], {
    env: { ...process.env, LC_ALL: 'C' },
    maxBuffer: 1 << 28,
  });
  if (text === undefined) throw new Error(`readelf cannot read ${file}`);
  const all = (/** @type {RegExp} */ pattern) => [...text.matchAll(pattern)].map(([, found = '']) => found);
  return {
    libraries: all(/\(NEEDED\).*\[(.*)\]/g),
    versions: all(/Name: GLIBC_(\S+) +Flags/g),
    searchPaths: all(/\(R(?:UN)?PATH\).*\[(.*)\]/g).flatMap((list) => list.split(':')),
  };
}

/**
 * @param {string} folder
 * @param {string} glibc the oldest version that must do
 * @returns {string[]} a line for each thing that would not load
 */
export function loadingProblems(folder, glibc) {
  const binaries = binariesIn(folder);
  const included = new Set(binaries.map((file) => basename(file)));
  return binaries.flatMap((file) => {
    const { libraries, versions, searchPaths } = needsOf(file);
    // A name that is no number, such as ABI_DT_RELR, sorts after them all.
    const tooNew = versions.filter((version) => version.localeCompare(glibc, 'en', { numeric: true }) > 0);
    return [
      ...tooNew.map((version) => `needs glibc ${version}`),
      ...libraries
        .filter((name) => !GLIBC_PART.test(name) && !included.has(name))
        .map((name) => `needs ${name}`),
      ...searchPaths
        .filter((path) => !path.startsWith('$ORIGIN'))
        .map((path) => `looks for libraries in ${path}`),
    ].map((problem) => `${relative(folder, file)} ${problem}`);
  });
}
