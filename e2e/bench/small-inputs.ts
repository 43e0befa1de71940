/** How long a real hub keeps others waiting, and the memory that it takes, while one user sends each small input. */
import { rmSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { figure, tell } from './figures.ts';
import { hubInputs, startSharedHub } from './hub-inputs.ts';
import { sandbox } from './sandbox.ts';
import { cpuMs, peakRssMiB } from './usage.ts';

/** Long enough for the hub to find the runs lost, and save them. */
const AFTERMATH_MS = 5000;

/** In a process of its own, so that making the inputs delays no request. After each, it prints the longest delay so far. */
const PROBE = `for (let longest = 0, isWarm = false; ; isWarm = true) {
  const startedAt = performance.now();
  await (await fetch(process.argv[1])).text();
  console.log((longest = isWarm ? Math.max(longest, performance.now() - startedAt) : 0));
  await new Promise((resolve) => setTimeout(resolve, 20));
}`;

for (const { about, send } of hubInputs) {
  const { command, url, pid, sender } = await startSharedHub(sandbox);
  const probe = sandbox.start([process.execPath, '--input-type=module', '-e', PROBE, `${url}/healthz`]);
  await probe.prints(/0/);
  const cpuBefore = cpuMs(pid);
  await send(sender);
  await sender.query('runs.list');
  sender.close();
  await pause(AFTERMATH_MS);
  await probe.kill('SIGKILL');

  tell(about);
  const longestMs = Math.round(Number(probe.stdout.trim().split('\n').at(-1)));
  figure(
    {
      key: `${about}: healthzMs`,
      about: 'the longest wait for /healthz',
      unit: 'ms',
      target: { atMost: 1000 },
    },
    longestMs,
  );
  figure(
    { key: `${about}: hubRssMiB`, about: "the hub's peak memory", unit: 'MiB', target: { atMost: 500 } },
    peakRssMiB(pid),
  );
  figure(
    { key: `${about}: hubCpuMs`, about: "the hub's processor time", unit: 'ms' },
    cpuMs(pid) - cpuBefore,
  );
  await command.kill('SIGKILL');
  rmSync(sandbox.dataFolder, { recursive: true });
}
process.exit();
