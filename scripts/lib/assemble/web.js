/** Bundles the dashboard into dist/web/. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { dist, root } from '../checkout.js';
import { ScriptError } from '../script.js';
import { publish } from './publish.js';

/** @type {import('./parts.js').BuildPart} */
export async function buildWeb(staging) {
  // Under a test runner's NODE_ENV, vite would bundle React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  /** @type {string[]} */
  const bundled = [];
  /** @type {import('vite').Plugin} */
  const listModules = {
    name: 'list-modules',
    renderChunk: (_code, chunk) => void bundled.push(...chunk.moduleIds),
  };
  await build({
    root: join(root, 'apps/web'),
    logLevel: 'warn',
    plugins: [listModules],
    build: { outDir: staging, emptyOutDir: false },
  }).catch((/** @type {unknown} */ error) => {
    throw new ScriptError(`the dashboard did not bundle: ${String(error)}`);
  });
  compress(join(staging, 'assets'));
  publish(staging, join(dist, 'web'));
  return bundled;
}

/**
 * The dashboard is often opened through a slow tunnel, and the hub has better things to do than compress.
 * @param {string} folder
 */
function compress(folder) {
  for (const name of readdirSync(folder).filter((each) => /\.(js|css)$/.test(each)))
    writeFileSync(join(folder, `${name}.gz`), gzipSync(readFileSync(join(folder, name)), { level: 9 }));
}
