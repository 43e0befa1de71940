/** Bundles the command, with the hub and the agent, into dist/main.js and its chunks. */
import { join } from 'node:path';
import { dist, root } from '../checkout.js';
import { ScriptError } from '../script.js';
import { ADDON_OWNERS, copyAddons } from './addons.js';
import { publish } from './publish.js';

/** Bundled CommonJS packages call `require` for Node's own modules, and an ES module has none. */
const PROVIDE_REQUIRE = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);`;

/** @type {import('./parts.js').BuildPart} */
export async function buildCli(staging) {
  const bundled = await bundleForNode(['apps/cli/src/main.ts'], staging);
  const copied = copyAddons(join(staging, 'node_modules'));
  publish(staging, dist, (name) => name.endsWith('.js'));
  return [...bundled, ...copied];
}

/**
 * @param {string[]} entryPoints
 * @param {string} outdir
 */
export async function bundleForNode(entryPoints, outdir) {
  const { build } = await import('esbuild');
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    // Flat, because any chunk finds native/, web/ and package.json relative to itself.
    chunkNames: '[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(ADDON_OWNERS),
    banner: { js: PROVIDE_REQUIRE },
    metafile: true,
    logLevel: 'warning',
  }).catch(() => {
    throw new ScriptError(`${entryPoints[0]} did not bundle; esbuild says why above`);
  });
  return Object.keys(metafile.inputs).map((file) => join(root, file));
}
