/** Packages that load a .node file cannot be bundled, so what they need at run time is copied beside the bundle. */
import { cpSync, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { root } from '../checkout.js';
import { readManifest } from '../manifest.js';

/** Each addon, and the workspace package that depends on it. */
export const ADDON_OWNERS = { koffi: 'packages/native', libsql: 'apps/hub' };

const RUN_TIME_FILE = /\.([cm]?js|json|node)$/;
/** koffi carries its own sources, build tool and manual, and a second binary for musl. */
const BALLAST = /^(node_modules|doc|vendor|types|cnoke\.cjs|lib\/native|src\/koffi\/src\/abi|musl_\w+)$/;

/**
 * @param {string} target a node_modules folder
 * @returns {string[]} the package.json of every package copied
 */
export function copyAddons(target) {
  return Object.entries(ADDON_OWNERS).flatMap(([name, owner]) =>
    copyPackage(name, join(root, owner, 'node_modules'), target),
  );
}

/**
 * @param {string} name
 * @param {string} modules the node_modules folder that links to it
 * @param {string} target
 * @returns {string[]}
 */
function copyPackage(name, modules, target) {
  const folder = realpathSync(join(modules, name));
  cpSync(folder, join(target, name), { recursive: true, filter: (path) => isNeeded(folder, path) });

  // pnpm links a package's dependencies beside it, and of the optional ones only this platform's.
  const siblings = folder.slice(0, -name.length);
  const { dependencies = {}, optionalDependencies = {} } = readManifest(folder);
  const optional = Object.keys(optionalDependencies).filter((other) => existsSync(join(siblings, other)));
  const needed = [...Object.keys(dependencies), ...optional];
  return [join(folder, 'package.json'), ...needed.flatMap((other) => copyPackage(other, siblings, target))];
}

/**
 * @param {string} folder
 * @param {string} path
 */
function isNeeded(folder, path) {
  if (BALLAST.test(relative(folder, path))) return false;
  return statSync(path).isDirectory() || RUN_TIME_FILE.test(basename(path));
}
