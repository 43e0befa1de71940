/** Keeps dist/THIRD_PARTY_LICENSES.md true to what is in dist/, also when only one part is rebuilt. */
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dist, scratch } from '../checkout.js';
import { readManifest } from '../manifest.js';

const PACKAGE_FOLDER = /^\/.*\/node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const PREFACE = '# Third-party licences\n\nThe files in this folder contain code from these packages.\n';

/**
 * @param {string} part
 * @param {string[]} sources absolute paths of the files that went into it
 */
export function recordLicences(part, sources) {
  const records = join(scratch, 'licences');
  mkdirSync(records, { recursive: true });
  writeFileSync(join(records, `${part}.json`), JSON.stringify(noticesFor(sources)));

  /** @type {string[]} */
  const notices = readdirSync(records).flatMap((name) =>
    JSON.parse(readFileSync(join(records, name), 'utf8')),
  );
  const draft = join(scratch, 'THIRD_PARTY_LICENSES.md');
  writeFileSync(draft, [PREFACE, ...new Set(notices.toSorted())].join('\n'));
  renameSync(draft, join(dist, 'THIRD_PARTY_LICENSES.md'));
}

/**
 * @param {string[]} sources
 * @returns {string[]} a Markdown section for each package that any of them belongs to
 */
function noticesFor(sources) {
  const folders = new Set(sources.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  return [...folders].map(noticeFor);
}

/** @param {string} folder */
function noticeFor(folder) {
  const { name, version, license } = readManifest(folder);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => `~~~~text\n${readFileSync(join(folder, entry.name), 'utf8').trim()}\n~~~~`);
  const terms = typeof license === 'string' ? license : 'not stated in package.json';
  const body = texts.length > 0 ? texts.join('\n\n') : 'The package ships no licence text.';
  return `## ${name} ${version}\n\nLicence: ${terms}\n\n${body}\n`;
}
