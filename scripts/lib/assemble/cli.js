/** Bundles the command, with the hub and the agent, into dist/main.js and its chunks. It then writes its man page and completion scripts into share/. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { dist, root } from '../checkout.js';
import { run } from '../commands.js';
import { ScriptError } from '../script.js';
import { ADDON_OWNERS, copyAddons } from './addons.js';
import { publish } from './publish.js';

/** A larger chunk is the hub's, which starts seldom and uses little of it. */
const CACHED_UP_TO_BYTES = 512 * 1024;

/** @type {import('./parts.js').BuildPart} */
export async function buildCli(staging) {
  const bundled = [
    ...(await bundleForNode(['apps/cli/src/main.ts'], staging)),
    ...(await bundleForNode(['apps/cli/src/runtime/chunks.ts'], staging)),
    ...(await bundleForNode(['apps/cli/src/command.ts'], staging, 'cjs')),
    ...(await bundleForNode(['apps/hub/src/diagnosis/diagnoser.ts'], staging, 'cjs')),
  ];
  writeCodeCaches(process.execPath, staging);
  const copied = copyAddons(join(staging, 'node_modules'));
  publish(staging, dist, (name) => /\.(c?js|cache)$/.test(name));
  run(process.execPath, [join(dist, 'main.js'), 'man', '--install', join(root, 'share')], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  return [...bundled, ...copied];
}

/**
 * @param {string} node the only binary that will use them
 * @param {string} folder
 */
export function writeCodeCaches(node, folder) {
  const chunks = readdirSync(folder)
    .filter((name) => /-.+\.cjs$/.test(name))
    .map((name) => join(folder, name))
    .filter((file) => statSync(file).size <= CACHED_UP_TO_BYTES);
  const script = 'import(process.argv[1]).then((all) => process.argv.slice(2).forEach(all.writeCodeCache))';
  run(node, ['--eval', script, join(folder, 'chunks.js'), ...chunks]);
}

/**
 * @param {string[]} input
 * @param {string} dir flat, because any chunk finds native/, web/ and package.json relative to itself
 * @param {'esm' | 'cjs'} format
 * @returns {Promise<string[]>} the files that went into it
 */
export async function bundleForNode(input, dir, format = 'esm') {
  const { build } = await import('rolldown');
  const ending = format === 'cjs' ? 'cjs' : 'js';
  const { output } = await build({
    cwd: root,
    input,
    platform: 'node',
    external: Object.keys(ADDON_OWNERS),
    transform: { target: 'node20.19' },
    output: {
      dir,
      format,
      entryFileNames: `[name].${ending}`,
      chunkFileNames: `[name]-[hash].${ending}`,
      dynamicImportInCjs: false,
      strict: true,
      comments: false,
    },
  }).catch((/** @type {unknown} */ error) => {
    throw new ScriptError(`${input[0]} did not bundle: ${String(error)}`);
  });
  return output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
}
