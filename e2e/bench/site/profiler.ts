/** Has a hub profile its main thread from one SIGUSR2 to the next. */
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { until } from '../../support/until.ts';
import { sandbox } from '../sandbox.ts';

const PRELOAD = `
const { writeFileSync, renameSync } = require('node:fs');
let session;
if (require('node:worker_threads').isMainThread) process.on('SIGUSR2', () => {
  if (session) return session.post('Profiler.stop', (_, { profile }) => {
    writeFileSync(__filename + '.part', JSON.stringify(profile));
    renameSync(__filename + '.part', __filename + '.json');
    session = void session.disconnect();
  });
  session = new (require('node:inspector').Session)();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.setSamplingInterval', { interval: 2000 });
  session.post('Profiler.start');
});`;

/** With no folder, it does nothing. */
export function createProfiler(folder: string | undefined) {
  const preload = join(sandbox.folder, 'profiler.cjs');
  writeFileSync(preload, PRELOAD);
  return {
    env: folder === undefined ? {} : { NODE_OPTIONS: `--require ${preload}` },
    async during(name: string, pid: number, work: () => Promise<unknown>): Promise<void> {
      if (folder === undefined) return void (await work());
      process.kill(pid, 'SIGUSR2');
      await work();
      process.kill(pid, 'SIGUSR2');
      await until('the profile', () => existsSync(`${preload}.json`));
      mkdirSync(folder, { recursive: true });
      copyFileSync(`${preload}.json`, resolve(folder, `${name}.cpuprofile`));
      rmSync(`${preload}.json`);
    },
  };
}
