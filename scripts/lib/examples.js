/** scripts/examples */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { gunzipSync, gzipSync } from 'node:zlib';
import { buildParts } from './assemble/parts.js';
import { root } from './checkout.js';
import { outputOf } from './commands.js';
import { runScript, say } from './script.js';

const HELP = `Usage: scripts/examples [DRILL...]

Runs those drills, or all, and saves each one's recording in examples/, for the dashboard to offer. All take three minutes.`;

/** The recordings should tell nothing of this machine, so the drills run on a host and a network of their own. */
const ON_OWN_HOST = [
  '--map-root-user',
  '--net',
  '--uts',
  'sh',
  '-c',
  'ip link set lo up && hostname node01 && exec "$@"',
  'sh',
];
/** For which a finding or an advisory stands on the timeline. */
const STOP_AFTER_MS = 5000;

const rankwatch = join(root, 'bin/rankwatch.js');

await runScript(async (args) => {
  if (args.includes('--help')) return console.log(HELP);
  await buildParts(['native', 'cli']);
  const help = outputOf(process.execPath, [rankwatch, 'drill', '--help']) ?? '';
  const names = /Drills:\n(.*?)\n\n/s.exec(help)?.[1]?.match(/(?<=^ {2})\S+/gm) ?? [];
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-examples-'));
  const env = { ...process.env, RANKWATCH_DATA_DIR: folder, RANKWATCH_DIR: join(folder, 'segments') };
  mkdirSync(join(root, 'examples'), { recursive: true });
  for (const name of args.length > 0 ? args : names) {
    const file = join(root, 'examples', `${name}.rankwatch`);
    const drill = spawn(
      'unshare',
      [...ON_OWN_HOST, process.execPath, rankwatch, 'drill', name, '--save', file],
      { env, stdio: ['ignore', 'ignore', 'pipe'] },
    );
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    createInterface(drill.stderr).on('line', (line) => {
      if (/(finding|advisory) \d/.test(line)) timer ??= setTimeout(() => drill.kill('SIGINT'), STOP_AFTER_MS);
    });
    await once(drill, 'exit');
    clearTimeout(timer);
    // A step's command and the frames of its stacks have the path of this checkout.
    const text = gunzipSync(readFileSync(file)).toString();
    writeFileSync(file, gzipSync(text.replaceAll(join(root, '/'), '/opt/rankwatch/')));
    say(`Recorded ${name}`);
  }
  rmSync(folder, { recursive: true });
});
