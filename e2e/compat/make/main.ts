/** Makes one release's fixtures. scripts/fixtures runs it on a host of its own, with a copy of the release. */
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Sandbox } from '../../support/sandbox.ts';
import { createCaller } from '../caller.ts';
import { describeCall, fieldAt, type AnsweredCall, type Scenario } from '../calls.ts';
import { readOffer, type Offer } from '../help.ts';
import { prepareSandbox, writeRelease } from '../release.ts';
import { findLeaks } from './leaks.ts';
import { liveScenarios } from './live-scenarios.ts';
import { OSU_FILE, RECORDINGS, storeData, SWEEP_FILES } from './stored-data.ts';
import { storedScenarios } from './stored-scenarios.ts';

const [installation = '', folder = '', commit = '', ...privateNames] = process.argv.slice(2);

async function inSandbox<Result>(use: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
  const sandbox = new Sandbox([process.execPath, join(installation, 'bin/rankwatch.js')]);
  try {
    return await use(sandbox);
  } finally {
    sandbox.close();
  }
}

function keepFiles(sandbox: Sandbox): void {
  mkdirSync(join(folder, 'data'), { recursive: true });
  for (const file of [...RECORDINGS, ...Object.keys(SWEEP_FILES), OSU_FILE])
    cpSync(join(sandbox.folder, file), join(folder, 'files', file));
  for (const name of ['token', 'inbox'])
    cpSync(join(sandbox.dataFolder, name), join(folder, 'data', name), { recursive: true });
  for (const name of readdirSync(sandbox.dataFolder).filter((each) => /\.db(-wal)?$/.test(each))) {
    const packed = gzipSync(readFileSync(join(sandbox.dataFolder, name)), { level: 9 });
    writeFileSync(join(folder, 'data', `${name}.gz`), packed);
  }
}

function readBlobs(sandbox: Sandbox): Buffer[] {
  type Driver = new (file: string) => { prepare(sql: string): { all(): { content: ArrayBuffer }[] } };
  const Database = createRequire(join(installation, 'dist/main.js'))('libsql') as Driver;
  const database = new Database(join(sandbox.dataFolder, 'rankwatch.db'));
  const rows = database.prepare('SELECT content FROM recordings').all();
  return rows.map(({ content }) => Buffer.from(content));
}

async function readCommands(sandbox: Sandbox, command = ''): Promise<Record<string, Offer>> {
  const offer = await readOffer(sandbox, command);
  const commands = { [command]: offer };
  for (const name of offer.subcommands)
    Object.assign(commands, await readCommands(sandbox, `${command} ${name}`.trim()));
  return commands;
}

async function readProcedures(): Promise<string[]> {
  type Router = { _def: { procedures: Record<string, { _def: { type: string } }> } };
  const { appRouter } = (await import(join(installation, 'dist/api/router.js'))) as { appRouter: Router };
  return Object.entries(appRouter['_def'].procedures).map(([name, each]) => `${each['_def'].type} ${name}`);
}

async function record(sandbox: Sandbox, scenario: Scenario): Promise<Scenario<AnsweredCall>> {
  console.error(`Recording: ${scenario.title}`);
  const caller = await createCaller(sandbox, prepareSandbox(sandbox, folder, scenario.cases));
  const calls: AnsweredCall[] = [];
  try {
    for (const call of scenario.calls) {
      const answer = await caller.call(call);
      const absent = call.sameOnly?.find((path) => fieldAt(answer, path) === undefined);
      if (absent !== undefined)
        throw new Error(
          `${describeCall(call)} has no ${absent}: ${JSON.stringify(answer)}\n${caller.stderr()}`,
        );
      calls.push({ ...call, answer });
    }
  } finally {
    caller.close();
  }
  return { ...scenario, calls };
}

const { stored, blobs } = await inSandbox(async (sandbox) => {
  const made = await storeData(sandbox);
  keepFiles(sandbox);
  return { stored: made, blobs: readBlobs(sandbox) };
});
const scenarios: Scenario<AnsweredCall>[] = [];
const problems: string[] = [];
for (const scenario of [...liveScenarios(stored), ...storedScenarios(stored)]) {
  // Getting this far takes minutes, so one run tells of every scenario that is wrong.
  await inSandbox((sandbox) => record(sandbox, scenario)).then(
    (answered) => scenarios.push(answered),
    (error: unknown) => problems.push(String(error)),
  );
}
const commands = await inSandbox(readCommands);
writeRelease(folder, { commit, commands, procedures: await readProcedures() }, scenarios);

problems.push(...findLeaks(folder, blobs, privateNames).map((leak) => `This machine is named in ${leak}`));
if (problems.length > 0) throw new Error(problems.join('\n'));
