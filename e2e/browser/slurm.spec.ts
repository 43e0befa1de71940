import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Cluster, clusterTools, slurmTools } from '../support/cluster.ts';
import { requireRoot, requireTools } from '../support/tools.ts';
import { expect, test as base } from './fixtures.ts';
import { outcome, stopRun, verdict } from './run-page.ts';

const test = base.extend<{ slurm: Cluster }>({
  async slurm({}, provide, testInfo) {
    const skip = (reason: string) => testInfo.skip(true, reason);
    requireRoot(skip);
    requireTools(skip, ...clusterTools, ...slurmTools);
    const cluster = await Cluster.start();
    await cluster.startSlurm();
    await provide(cluster);
    await cluster.close();
  },
});

/** The cluster has no route out, so the browser reaches its hub through a socket file, as through an ssh tunnel. */
async function openTunnel(cluster: Cluster): Promise<number> {
  const relay = 'const h = net.connect(7420, "127.0.0.1"); stream.pipeline(s, h, s, () => {});';
  await cluster
    .start('head', [
      process.execPath,
      '-e',
      `net.createServer((s) => { ${relay} }).listen("tunnel", () => console.log("open"))`,
    ])
    .prints(/open/);
  const outside = createServer((socket) => {
    const onward = connect(join(cluster.home, 'tunnel')).on('error', () => socket.destroy());
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  await once(outside.listen(0, '127.0.0.1').unref(), 'listening');
  return (outside.address() as AddressInfo).port;
}

test('a benchmark is submitted to Slurm, cancelled while it waits, and then run to its end', async ({
  page,
  slurm,
}) => {
  const [, token] = await slurm.rankwatch('head', ['up', '--no-open']).prints(/#token=(\S+)/);
  await page.goto(`http://127.0.0.1:${await openTunnel(slurm)}/launch#token=${token}`);
  await page.getByRole('combobox', { name: 'Benchmark' }).selectOption('pairs');
  await page.getByLabel('Sizes').fill('1K');
  await page.getByRole('combobox', { name: 'Where' }).selectOption('Through Slurm');
  await page.getByLabel('Partition').fill('closed');
  await page.getByLabel('Nodes').fill('3');
  await page.getByLabel('Time limit').fill('5m');
  await page.getByText('More options').click();
  await page.getByLabel('Iterations').fill('2');
  await page.getByRole('button', { name: 'Launch' }).click();

  await expect(outcome(page)).toHaveText('Pending');
  await expect(verdict(page)).toContainText('Slurm job 1 is pending');
  await stopRun(page);
  await expect(verdict(page)).toContainText('cancelled before it ran');

  await page.getByRole('link', { name: 'Change and run' }).click();
  await page.getByLabel('Partition').fill('main');
  await page.getByRole('button', { name: 'Launch' }).click();
  await expect(outcome(page)).toHaveText('Finished');
  await expect(page.getByRole('table', { name: 'Pairs' }).locator('tbody tr')).toHaveText([
    /^n1/,
    /^n2/,
    /^n3/,
  ]);
});
