/** Copies a program from conda-forge, with the libraries that it loads and all their licences. */
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ScriptError } from '../script.js';
import { needsOf } from '../release/binaries.js';

/** @typedef {{ name: string, files: string[], extracted_package_dir: string }} CondaPackage */

/**
 * Each file is taken as its package has it. Installing writes the prefix into OpenSSL, which would then look for its
 * settings in the builder's home.
 * @param {string} prefix
 * @param {string} program
 * @param {string} target
 */
export function copyCondaProgram(prefix, program, target) {
  /** @type {CondaPackage[]} */
  const packages = readdirSync(join(prefix, 'conda-meta'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(prefix, 'conda-meta', name), 'utf8')));
  const files = new Set([`bin/${program}`]);
  for (const file of files) {
    const real = relative(realpathSync(prefix), realpathSync(join(prefix, file)));
    const { name = '', extracted_package_dir: source } =
      packages.find((each) => each.files.includes(real)) ?? {};
    if (!source || !existsSync(join(source, real)))
      throw new ScriptError(
        `micromamba no longer has the package of ${file}; remove ${prefix}, and try again`,
      );
    cpSync(join(source, real), join(target, file));
    for (const folder of [join(source, 'info/licenses'), join(source, 'share/licenses')].filter(existsSync))
      cpSync(folder, join(target, 'licenses', name), { recursive: true, dereference: true });
    for (const library of needsOf(join(target, file)).libraries)
      if (existsSync(join(prefix, 'lib', library))) files.add(`lib/${library}`);
  }
}
